#pragma once
// Unpacks gzip and zip into a file, since HDF5 and matio read nothing else.

#include <optional>
#include <string>

namespace miniapp::arrays {

/// A file in TMPDIR. It loses its name with this object, and lives on for whoever has it open.
class ScratchFile {
 public:
  ScratchFile();
  ~ScratchFile();
  ScratchFile(const ScratchFile&) = delete;
  ScratchFile& operator=(const ScratchFile&) = delete;

  [[nodiscard]] const std::string& path() const { return path_; }

 private:
  std::string path_;
};

void gunzip(const std::string& path, const ScratchFile& to);

/// Unpacks the member that `wanted` names, or the only one. Returns its name, less any ".npy".
std::string unzip(const std::string& path, const std::optional<std::string>& wanted,
                  const ScratchFile& to);

}  // namespace miniapp::arrays
