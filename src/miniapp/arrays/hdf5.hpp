#pragma once
// What the readers of HDF5, and of the formats that are built on it, share.

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "miniapp/arrays/open.hpp"
#include "miniapp/h5/handle.hpp"

namespace miniapp::arrays {

/// A dataset as it is stored, but unpacked and with its fill values treated as `missing` says.
std::shared_ptr<Array> open_dataset(hid_t file, const std::string& name, Missing missing);

/// What MATLAB or Octave wrote. They store the axes reversed, and an empty array as its extents.
std::shared_ptr<Array> as_matlab_wrote(std::shared_ptr<Array> stored, bool is_empty);

bool has_attribute(hid_t object, const char* name);
/// Empty if the attribute is absent, or is of the other kind.
std::string text_attribute(hid_t object, const char* name);
std::vector<long double> numbers_attribute(hid_t object, const char* name);

struct SourcedDataset {
  std::function<h5::Handle()> open;
  std::vector<std::string> files;  // all that its values come from
};

/// HDF5 reads a source that is missing or short as zeros, or as the fill value. This refuses it.
SourcedDataset open_with_sources(hid_t file, const std::string& name);

/// Applies the attributes with which netCDF packs values and marks missing ones, if there are any.
std::shared_ptr<Array> with_conventions(std::shared_ptr<Array> stored, hid_t dataset,
                                        Missing missing);

}  // namespace miniapp::arrays
