#include "miniapp/arrays/matlab.hpp"

#include <algorithm>

#include "miniapp/arrays/input_file.hpp"
#include "miniapp/arrays/load.hpp"
#include "miniapp/arrays/storage.hpp"
#include "miniapp/model/names.hpp"

namespace miniapp::arrays {

void refuse_matlab(const std::string& cause) {
  throw InputError("this MATLAB file is truncated or damaged: " + cause);
}

std::size_t MatlabNames::choose(const std::optional<std::string>& wanted) const {
  std::vector<std::string> numeric;
  std::vector<std::string> outermost;
  for (const auto& [name, is_numeric] : all_) {
    if (is_numeric) numeric.push_back(name);
    if (is_numeric && name.find('.') == std::string::npos) outermost.push_back(name);
  }
  if (wanted && std::count(all_.begin(), all_.end(), std::pair{*wanted, false}) > 0) {
    throw InputError(in_quotes(*wanted) +
                     " is text, a cell array, a struct or an object, not a numeric array; " +
                     holdings(numeric));
  }
  const std::pair chosen{
      choose_array(wanted, !wanted && outermost.size() == 1 ? outermost : numeric), true};
  return static_cast<std::size_t>(std::find(all_.begin(), all_.end(), chosen) - all_.begin());
}

std::shared_ptr<Array> from_sparse_columns(const Shape& shape, const Array& starts,
                                           const Array& rows, const Array& values) {
  const auto all_of = [](const Array& array) { return values_of(array, 0, size_of(array.shape)); };
  checked_size(shape);
  const std::vector<double> start = all_of(starts);
  const std::vector<double> row = all_of(rows);
  const std::vector<double> value = all_of(values);
  const auto stored = static_cast<double>(std::min(row.size(), value.size()));
  if (shape.size() != 2 || std::ssize(start) != shape[1] + 1 || start[0] != 0 ||
      !std::is_sorted(start.begin(), start.end()) || start.back() > stored)
    refuse_matlab("the columns of a sparse matrix do not add up");
  std::vector<Entry> entries;
  std::size_t i = 0;
  for (Index column = 0; column < shape[1]; ++column) {
    for (; static_cast<double>(i) < std::min(stored, start[static_cast<std::size_t>(column) + 1]);
         ++i) {
      const bool is_inside = row[i] >= 0 && row[i] < static_cast<double>(shape[0]);
      if (!is_inside) refuse_matlab("a sparse matrix has an index outside it");
      entries.push_back({column * shape[0] + static_cast<Index>(row[i]), value[i]});
    }
  }
  return sparse_array(shape, std::move(entries));
}

std::shared_ptr<Array> open_matlab(const Request& request) {
  // The format's own rule: only version 4 has a zero among its first four bytes.
  const std::string start = InputFile(request.path).text(0, 4);
  auto array = start.find('\0') != std::string::npos  ? open_matlab4(request)
               : H5Fis_hdf5(request.path.c_str()) > 0 ? open_matlab73(request)
                                                      : open_matlab5(request);
  array->column_major = true;
  array->batch_last = true;
  return array;
}

}  // namespace miniapp::arrays
