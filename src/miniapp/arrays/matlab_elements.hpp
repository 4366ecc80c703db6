#pragma once
// MATLAB's formats 5 to 7 are nested elements, each behind a tag with its type and length. matio
// checks neither those lengths nor zlib's checksum: it reads what is missing as zeros, or from the
// next variable. So the values are found here.

#include <memory>
#include <vector>

#include "miniapp/arrays/input_file.hpp"
#include "miniapp/arrays/storage.hpp"

namespace miniapp::arrays {

class MatlabElements {
 public:
  /// Refuses a file whose last variable is cut short.
  explicit MatlabElements(const std::shared_ptr<const InputFile>& file);

  /// A variable's number, then that of a field in each struct on the way. They count from 0.
  using Route = std::vector<std::size_t>;

  /// A dense array's values, in the type in which they are stored.
  [[nodiscard]] std::shared_ptr<Array> values_of(const Route& route, const Shape& shape) const;
  [[nodiscard]] std::shared_ptr<Array> sparse_values_of(const Route& route,
                                                        const Shape& shape) const;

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
  [[nodiscard]] Contents contents_of(const Route& route) const;
  [[nodiscard]] Element part_of(const Contents& contents, std::size_t number) const;
  /// All the numbers in a part, as a vector.
  [[nodiscard]] std::shared_ptr<Array> numbers_in(const Contents& contents,
                                                  const Element& part) const;

  ByteSource file_;
  bool is_little_endian_;
  std::vector<Element> variables_;
};

}  // namespace miniapp::arrays
