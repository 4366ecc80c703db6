// MATLAB's .mat files, which matio opens and describes.

#include <algorithm>
#include <optional>
#include <utility>

#include <matio.h>

#include "miniapp/arrays/formats.hpp"
#include "miniapp/arrays/input_file.hpp"
#include "miniapp/arrays/matlab_elements.hpp"
#include "miniapp/arrays/storage.hpp"
#include "miniapp/model/names.hpp"

namespace miniapp::arrays {
namespace {

using Variable = std::shared_ptr<matvar_t>;

/// matio reports damage only to its log, and may still return a variable.
std::string& complaint() {
  static std::string text;
  return text;
}

/// matio's versions differ in whether the text is const.
template <class Character>
void keep_complaint(int /*level*/, Character* message) {
  if (complaint().empty()) complaint() = message;
}

void require_no_complaint(bool failed = false) {
  const std::string text = std::exchange(complaint(), "");
  if (failed || !text.empty()) {
    throw InputError("this MATLAB file is truncated or damaged" +
                     (text.empty() ? "" : ": " + in_quotes(text)));
  }
}

std::shared_ptr<Array> from_sparse(const Shape& shape, const matvar_t& variable) {
  const auto& sparse = *static_cast<const mat_sparse_t*>(variable.data);
  require_no_complaint(shape.size() != 2 || sparse.njc != shape[1] + 1);
  std::vector<double> values(sparse.ndata);
  if (!values.empty()) {
    std::copy_n(static_cast<const char*>(sparse.data),
                values.size() * Mat_SizeOf(variable.data_type),
                reinterpret_cast<char*>(values.data()));
    h5::check(H5Tconvert(type_of(variable.data_type), H5T_NATIVE_DOUBLE, values.size(),
                         values.data(), nullptr, H5P_DEFAULT));
  }
  std::vector<Entry> entries;
  for (Index column = 0; column < shape[1]; ++column) {
    for (std::size_t i = sparse.jc[column]; i < sparse.jc[column + 1]; ++i) {
      require_no_complaint(i >= sparse.nir || i >= values.size() || sparse.ir[i] >= shape[0]);
      entries.push_back({column * shape[0] + sparse.ir[i], values[i]});
    }
  }
  std::sort(entries.begin(), entries.end(),
            [](const Entry& a, const Entry& b) { return a.index < b.index; });
  return sparse_array(shape, std::move(entries));
}

/// `number` counts the file's variables from 0.
std::shared_ptr<Array> read_variable(mat_t* mat, const Request& request, const InputFile& file,
                                     const std::optional<MatlabElements>& elements,
                                     std::size_t number, const matvar_t& info) {
  if (info.isComplex != 0) refuse_complex();
  const bool is_sparse = info.class_type == MAT_C_SPARSE;
  const Shape shape(info.dims, info.dims + info.rank);
  const Index size = checked_size(shape);
  if (size == 0) return array_of(shape, {});
  // This is HDF5, of which each rank can read its own part.
  if (Mat_GetVersion(mat) == MAT_FT_MAT73 && !is_sparse) {
    auto array = open_hdf5({request.path, info.name});
    require_no_complaint(size_of(array->shape) != size);
    std::reverse(array->shape.begin(), array->shape.end());
    return array;
  }
  if (elements && !is_sparse) {
    auto array = elements->values_of(number, shape);
    // MATLAB stores whole numbers in the narrowest type that holds them.
    const Holder stored = array->holder;
    if (info.class_type == MAT_C_DOUBLE) describe_type(*array, H5T_NATIVE_DOUBLE);
    if (info.class_type == MAT_C_SINGLE) describe_type(*array, H5T_NATIVE_FLOAT);
    array->holder = std::max(array->holder, stored);
    return array;
  }
  if (elements) elements->require_intact(number);
  if (!is_sparse) file.require_size(size);
  const Variable variable(Mat_VarRead(mat, info.name), Mat_VarFree);
  require_no_complaint(!variable || variable->data == nullptr);
  if (is_sparse) return from_sparse(shape, *variable);
  const hid_t type = type_of(variable->data_type);
  require_no_complaint(variable->nbytes < static_cast<std::size_t>(size) * H5Tget_size(type));
  return array_in_memory(shape, type, variable->data, variable);
}

}  // namespace

std::shared_ptr<Array> open_matlab(const Request& request) {
  complaint().clear();
  Mat_LogInitFunc("miniapp", keep_complaint);
  const auto file = std::make_shared<const InputFile>(request.path);
  // HDF5 knows why it cannot open a file, and matio does not pass that on.
  if (H5Fis_hdf5(request.path.c_str()) > 0) h5::open_to_read(request.path);
  const std::unique_ptr<mat_t, int (*)(mat_t*)> mat(Mat_Open(request.path.c_str(), MAT_ACC_RDONLY),
                                                    Mat_Close);
  require_no_complaint(!mat);
  std::optional<MatlabElements> elements;
  if (Mat_GetVersion(mat.get()) == MAT_FT_MAT5) elements.emplace(file);

  std::vector<Variable> variables;
  std::vector<std::string> names;
  std::vector<std::string> others;
  while (const Variable info{Mat_VarReadNextInfo(mat.get()), Mat_VarFree}) {
    variables.push_back(info);
    if (info->name == nullptr || *info->name == '\0') continue;
    const bool is_numeric =
        (info->class_type >= MAT_C_SPARSE && info->class_type <= MAT_C_UINT64) ||
        info->class_type == MAT_C_EMPTY;
    (is_numeric ? names : others).emplace_back(info->name);
  }
  // matio also complains of objects that it only skips.
  if (names.empty()) require_no_complaint();
  complaint().clear();
  if (request.name && std::find(others.begin(), others.end(), *request.name) != others.end()) {
    throw InputError(in_quotes(*request.name) +
                     " is text, a cell array, a struct or an object, not a numeric array");
  }
  const std::string name = choose_array(request.name, names);
  std::size_t number = 0;
  while (variables[number]->name == nullptr || variables[number]->name != name) ++number;
  auto array = read_variable(mat.get(), request, *file, elements, number, *variables[number]);
  array->label = name;
  array->column_major = true;
  array->batch_last = true;
  return array;
}

}  // namespace miniapp::arrays
