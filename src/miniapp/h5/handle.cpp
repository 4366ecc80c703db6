#include "miniapp/h5/handle.hpp"

#include <cstdlib>
#include <utility>
#include <vector>

namespace miniapp::h5 {
namespace {

std::vector<hsize_t> sizes(const Shape& shape) { return {shape.begin(), shape.end()}; }

/// A failed system call comes with a dump of HDF5's state around the one part that matters.
std::string essence(const std::string& description) {
  const std::string marker = "error message = '";
  const std::size_t start = description.find(marker);
  if (start == std::string::npos) return description;
  const std::size_t first = start + marker.size();
  return description.substr(first, description.find('\'', first) - first);
}

}  // namespace

void start() {
  // FileLock orders the writers. HDF5's own locks would let readers and a running job shut each
  // other out, and a virtual dataset whose source cannot be locked reads as zeros. Only the
  // environment reaches the files that HDF5 opens by itself.
  setenv("HDF5_USE_FILE_LOCKING", "FALSE", 1);
  H5dont_atexit();
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
}

void throw_last_error() {
  std::string cause;
  const auto innermost = [](unsigned /*depth*/, const H5E_error2_t* error, void* text) -> herr_t {
    auto& found = *static_cast<std::string*>(text);
    // The search for a missing filter's plug-in fails first, and says less than its caller.
    if (found.empty() && error->desc != nullptr && error->maj_num != H5E_PLUGIN)
      found = error->desc;
    return 0;
  };
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, innermost, &cause);
  throw Error(cause.empty() ? "HDF5 gave no cause" : essence(cause));
}

Handle open_to_read(const std::string& path) {
  return Handle(H5Fopen(path.c_str(), H5F_ACC_RDONLY, H5P_DEFAULT));
}

Handle space_of(const Shape& shape) {
  if (shape.empty()) return Handle(H5Screate(H5S_SCALAR));
  return Handle(H5Screate_simple(static_cast<int>(shape.size()), sizes(shape).data(), nullptr));
}

Shape shape_of(hid_t space) {
  if (H5Sget_simple_extent_type(space) == H5S_NULL) return {0};
  std::vector<hsize_t> extents(static_cast<std::size_t>(check(H5Sget_simple_extent_ndims(space))));
  check(H5Sget_simple_extent_dims(space, extents.data(), nullptr));
  return {extents.begin(), extents.end()};
}

Handle select(hid_t dataset, const std::vector<Box>& boxes) {
  Handle space(H5Dget_space(dataset));
  H5S_seloper_t operation = H5S_SELECT_SET;
  for (const Box& box : boxes) {
    if (box.count.empty()) continue;
    check(H5Sselect_hyperslab(space, std::exchange(operation, H5S_SELECT_OR),
                              sizes(box.first).data(), nullptr, sizes(box.count).data(), nullptr));
  }
  return space;
}

Handle select(hid_t dataset, const Box& box) { return select(dataset, std::vector{box}); }

std::vector<std::string> links_in(hid_t group, bool recursive) {
  std::vector<std::string> paths;
  const auto collect = [](hid_t /*group*/, const char* path, const H5L_info_t* /*info*/,
                          void* list) -> herr_t {
    static_cast<std::vector<std::string>*>(list)->emplace_back(path);
    return 0;
  };
  check(recursive ? H5Lvisit(group, H5_INDEX_NAME, H5_ITER_INC, collect, &paths)
                  : H5Literate(group, H5_INDEX_NAME, H5_ITER_INC, nullptr, collect, &paths));
  return paths;
}

}  // namespace miniapp::h5
