// Which arrays an HDF5 file holds, also where netCDF or Octave wrote it.

#include "miniapp/arrays/hdf5.hpp"

#include <algorithm>

#include "miniapp/arrays/formats.hpp"
#include "miniapp/arrays/load.hpp"
#include "miniapp/arrays/storage.hpp"
#include "miniapp/model/names.hpp"

namespace miniapp::arrays {
namespace {

using h5::Handle;

/// Nothing if the path leads nowhere.
std::optional<Handle> object_at(hid_t file, const std::string& path) {
  const hid_t object = H5Oopen(file, path.c_str(), H5P_DEFAULT);
  return object < 0 ? std::nullopt : std::optional(Handle(object));
}

/// Octave makes a group of each variable, with the datasets `type` and `value`.
bool is_octave_variable(hid_t file, const std::string& path) {
  return H5Aexists_by_name(file, path.c_str(), "OCTAVE_NEW_FORMAT", H5P_DEFAULT) > 0;
}

/// The innermost of Octave's variables that a path is in, or is.
std::optional<std::string> octave_variable_of(hid_t file, std::string path) {
  for (;; path.resize(path.rfind('/'))) {
    if (is_octave_variable(file, path)) return path;
    if (path.find('/') == std::string::npos) return std::nullopt;
  }
}

std::shared_ptr<Array> open_octave_variable(hid_t file, const std::string& path, Missing missing) {
  const Handle type(H5Dopen2(file, (path + "/type").c_str(), H5P_DEFAULT));
  const Handle text(H5Dget_type(type));
  std::string kind(H5Tget_size(text), '\0');
  if (H5Tis_variable_str(text) == 0 && h5::shape_of(Handle(H5Dget_space(type))).empty())
    h5::check(H5Dread(type, text, H5S_ALL, H5S_ALL, H5P_DEFAULT, kind.data()));
  kind = kind.substr(0, kind.find('\0'));
  const auto says = [&](const char* word) { return kind.find(word) != std::string::npos; };
  if (says("complex")) refuse_complex();
  if (!(kind.ends_with("matrix") || kind.ends_with("scalar") || kind == "bool") || says("sparse")) {
    throw InputError(
        in_quotes(path) + " is Octave's " + in_quotes(kind) +
        ", and only dense arrays are read from its HDF5; write the file with `save -v7`");
  }
  return as_matlab_wrote(
      open_dataset(file, path + "/value", missing),
      H5Aexists_by_name(file, path.c_str(), "OCTAVE_EMPTY_MATRIX", H5P_DEFAULT) > 0);
}

/// The path of a struct's field, if `name` is one written as outer.inner.
std::optional<std::string> octave_field(hid_t file, std::string name) {
  for (std::size_t at = 0; (at = name.find('.', at)) != std::string::npos;)
    name.replace(at, 1, "/value/");
  return is_octave_variable(file, name) ? std::optional(name) : std::nullopt;
}

/// A broken link is listed too: without it, another array might pass for the only one.
std::vector<std::string> arrays_in(hid_t file) {
  std::vector<std::string> names;
  for (const std::string& path : h5::links_in(file, true)) {
    const std::optional<Handle> object = object_at(file, path);
    const std::optional<std::string> variable = octave_variable_of(file, path);
    if (variable ? *variable == path
                 : !object ||
                       (H5Iget_type(*object) == H5I_DATASET &&
                        !text_attribute(*object, "NAME").starts_with("This is a netCDF dimension")))
      names.push_back(path);
  }
  return names;
}

std::shared_ptr<Array> empty_matlab_array(const Array& extents) {
  const Index rank = std::min<Index>(size_of(extents.shape), H5S_MAX_RANK);
  Shape shape;
  for (const double extent : values_of(extents, 0, rank))
    shape.push_back(extent >= 0 && extent <= 0x1p53 ? static_cast<Index>(extent) : -1);
  if (checked_size(shape) != 0) throw InputError("the array is marked as empty, and is not");
  return array_of(shape, {});
}

}  // namespace

std::shared_ptr<Array> as_matlab_wrote(std::shared_ptr<Array> stored, bool is_empty) {
  if (is_empty) return empty_matlab_array(*stored);
  std::reverse(stored->shape.begin(), stored->shape.end());
  stored->column_major = true;
  stored->batch_last = true;
  return stored;
}

std::shared_ptr<Array> open_hdf5(const Request& request) {
  const Handle file = h5::open_to_read(request.path);
  std::string name = request.name.value_or("");
  if (const std::optional<Handle> named = object_at(file, name);
      !named || H5Iget_type(*named) != H5I_DATASET) {
    const std::optional<std::string> field = octave_field(file, name);
    name = field ? *field : choose_array(request.name, arrays_in(file));
  }
  if (!object_at(file, name))
    throw InputError(in_quotes(name) + " is a link to a file or an array that is missing");
  const std::optional<std::string> variable = octave_variable_of(file, name);
  auto array = variable ? open_octave_variable(file, *variable, request.missing)
                        : open_dataset(file, name, request.missing);
  array->label = name;
  return array;
}

}  // namespace miniapp::arrays
