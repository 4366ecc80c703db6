#pragma once
// MATLAB's formats 5 to 7 are nested elements, each behind a tag with its type and length. matio
// checks neither those lengths nor zlib's checksum: it reads what is missing as zeros, or from the
// next variable. So dense values are found here.

#include <memory>
#include <vector>

#include <matio.h>

#include "miniapp/arrays/input_file.hpp"
#include "miniapp/arrays/storage.hpp"

namespace miniapp::arrays {

hid_t type_of(matio_types type);

class MatlabElements {
 public:
  /// Refuses a file whose last variable is cut short.
  explicit MatlabElements(const std::shared_ptr<const InputFile>& file);

  /// Variables count from 0, in the file's order. Refuses one whose compressed form is damaged.
  void require_intact(std::size_t variable) const;

  /// A dense variable's values, in the type in which they are stored.
  [[nodiscard]] std::shared_ptr<Array> values_of(std::size_t variable, const Shape& shape) const;

 private:
  struct Element {
    Index type;
    Index offset;
    Index bytes;

    [[nodiscard]] Index end() const { return offset + bytes; }
  };

  /// A variable's element, and where to read it.
  struct Contents {
    ByteSource source;
    Element matrix;
  };

  [[nodiscard]] Element element_at(const ByteSource& source, Index offset) const;
  [[nodiscard]] Contents contents_of(std::size_t variable) const;

  ByteSource file_;
  bool is_little_endian_;
  std::vector<Element> variables_;
};

}  // namespace miniapp::arrays
