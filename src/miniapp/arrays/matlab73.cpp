// MATLAB's format 7.3, which is HDF5. matio is not asked: it would lock the file, and HDF5 refuses
// to hold one file both with and without a lock.

#include <algorithm>

#include "miniapp/arrays/hdf5.hpp"
#include "miniapp/arrays/matlab.hpp"
#include "miniapp/arrays/storage.hpp"

namespace miniapp::arrays {
namespace {

using h5::Handle;

std::string dotted(std::string path) {
  std::replace(path.begin(), path.end(), '/', '.');
  return path;
}

std::shared_ptr<Array> open_sparse(hid_t group) {
  // A matrix of zeros has neither rows nor values.
  const auto part = [&](const char* name) {
    return H5Lexists(group, name, H5P_DEFAULT) > 0 ? open_dataset(group, name, Missing::keep)
                                                   : array_of({0}, {});
  };
  const std::vector<long double> rows = numbers_attribute(group, "MATLAB_sparse");
  const bool has_rows = rows.size() == 1 && rows[0] >= 0 && rows[0] <= 0x1p53;
  if (!has_rows) refuse_matlab("a sparse matrix has no extents");
  const auto starts = part("jc");
  return from_sparse_columns({static_cast<Index>(rows[0]), size_of(starts->shape) - 1}, *starts,
                             *part("ir"), *part("data"));
}

std::shared_ptr<Array> open_variable(hid_t file, const std::string& path, Missing missing) {
  const auto has = [&](const char* name) {
    return H5Aexists_by_name(file, path.c_str(), name, H5P_DEFAULT) > 0;
  };
  if (has("MATLAB_sparse")) return open_sparse(Handle(H5Gopen2(file, path.c_str(), H5P_DEFAULT)));
  return as_matlab_wrote(open_dataset(file, path, missing), has("MATLAB_empty"));
}

}  // namespace

std::shared_ptr<Array> open_matlab73(const Request& request) {
  const Handle file = h5::open_to_read(request.path);
  std::vector<std::string> paths;
  MatlabNames names;
  for (const std::string& path : h5::links_in(file, true)) {
    // The contents of cells and objects are kept under #refs# and #subsystem#.
    if (path.starts_with('#')) continue;
    const std::string kind =
        text_attribute(Handle(H5Oopen(file, path.c_str(), H5P_DEFAULT)), "MATLAB_class");
    // The parts of a sparse matrix, and the fields of an array of structs, have no class.
    if (kind.empty()) continue;
    paths.push_back(path);
    names.add(dotted(path), kind == "double" || kind == "single" || kind == "logical" ||
                                kind.starts_with("int") || kind.starts_with("uint"));
  }
  const std::string& path = paths[names.choose(request.name)];
  auto array = open_variable(file, path, request.missing);
  array->label = dotted(path);
  return array;
}

}  // namespace miniapp::arrays
