#pragma once
// What the readers of MATLAB's three formats share.

#include "miniapp/arrays/formats.hpp"

namespace miniapp::arrays {

std::shared_ptr<Array> open_matlab4(const Request& request);
std::shared_ptr<Array> open_matlab5(const Request& request);
std::shared_ptr<Array> open_matlab73(const Request& request);

[[noreturn]] void refuse_matlab(const std::string& cause);

/// A file's variables, and the fields of its structs as outer.inner.
class MatlabNames {
 public:
  void add(const std::string& name, bool is_numeric) { all_.emplace_back(name, is_numeric); }

  /// Counts from 0, in the order in which they were added.
  [[nodiscard]] std::size_t choose(const std::optional<std::string>& wanted) const;

 private:
  std::vector<std::pair<std::string, bool>> all_;
};

/// From compressed columns: where each column starts among the entries, and each entry's row.
std::shared_ptr<Array> from_sparse_columns(const Shape& shape, const Array& starts,
                                           const Array& rows, const Array& values);

}  // namespace miniapp::arrays
