#pragma once

#include <memory>
#include <string>

#include "miniapp/model/shape.hpp"

namespace miniapp::arrays {

/// A regular file that is read at any offset. Errors are InputError, without the file's name.
class InputFile {
 public:
  explicit InputFile(const std::string& path);
  ~InputFile();
  InputFile(const InputFile&) = delete;
  InputFile& operator=(const InputFile&) = delete;

  [[nodiscard]] Index size() const { return size_; }
  void read(Index offset, Index bytes, void* to) const;
  [[nodiscard]] std::string text(Index offset, Index bytes) const;

  /// Refuses the file as truncated unless it has so many bytes.
  void require_size(Index bytes) const;

 private:
  int descriptor_;
  Index size_ = 0;
};

/// Reads from the file, and keeps it open.
inline auto bytes_of(std::shared_ptr<const InputFile> file) {
  return [kept = std::move(file)](Index offset, Index bytes, void* to) {
    kept->read(offset, bytes, to);
  };
}

}  // namespace miniapp::arrays
