// The other files that a dataset draws on: by external links, as a virtual dataset, or as raw
// bytes.

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <set>

#include <fmt/format.h>

#include "miniapp/arrays/formats.hpp"
#include "miniapp/arrays/hdf5.hpp"

namespace miniapp::arrays {
namespace {

namespace fs = std::filesystem;
using h5::Handle;

constexpr int deepest = 16;
constexpr std::string_view origin = "${ORIGIN}";

#if H5_VERSION_GE(2, 0, 0)
using RawOffset = HDoff_t;
#else
using RawOffset = off_t;
#endif

/// For HDF5's functions that give a text's length when they are given no room for it.
template <class Get>
std::string text_from(const Get& get) {
  std::string text(static_cast<std::size_t>(h5::check(get(nullptr, 0))), '\0');
  h5::check(get(text.data(), text.size() + 1));
  return text;
}

std::string file_of(hid_t object) {
  return text_from([&](char* to, std::size_t room) { return H5Fget_name(object, to, room); });
}

Handle shared(hid_t id) {
  h5::check(H5Iinc_ref(id));
  return Handle(id);
}

/// The folder in which HDF5 seeks a relative path. Its variable in the environment comes first.
fs::path search_folder(const char* variable, std::string prefix, const fs::path& beside) {
  if (const char* given = std::getenv(variable); given != nullptr && *given != '\0') prefix = given;
  if (prefix.starts_with(origin)) prefix.replace(0, origin.size(), beside / "");
  return prefix;
}

bool is_file(const fs::path& path) {
  std::error_code ignored;
  return fs::is_regular_file(path, ignored);
}

/// A source's name, in which %b stands for the number of a block, and %% for %.
std::string for_block(std::string name, Index block) {
  for (std::size_t at = 0; (at = name.find('%', at)) != std::string::npos; ++at)
    name.replace(at, 2, name[at + 1] == 'b' ? std::to_string(block) : "%");
  return name;
}

bool is_unlimited(hid_t selection) {
  hsize_t count[H5S_MAX_RANK] = {};
  hsize_t block[H5S_MAX_RANK] = {};
  if (H5Sget_select_type(selection) != H5S_SEL_HYPERSLABS ||
      H5Sis_regular_hyperslab(selection) <= 0)
    return false;
  h5::check(H5Sget_regular_hyperslab(selection, nullptr, nullptr, count, block));
  return std::ranges::count(count, H5S_UNLIMITED) + std::ranges::count(block, H5S_UNLIMITED) > 0;
}

/// Whether a source has all that a mapping takes from it.
bool supplies(const Shape& shape, hid_t taken, hid_t filled) {
  if (H5Sget_select_type(taken) == H5S_SEL_ALL)
    return is_unlimited(filled) || size_of(shape) == H5Sget_select_npoints(filled);
  if (is_unlimited(taken)) return true;
  hsize_t first[H5S_MAX_RANK];
  hsize_t last[H5S_MAX_RANK];
  h5::check(H5Sget_select_bounds(taken, first, last));
  return H5Sget_simple_extent_ndims(taken) == std::ssize(shape) &&
         std::equal(shape.begin(), shape.end(), last,
                    [](Index extent, hsize_t end) { return end < static_cast<hsize_t>(extent); });
}

class Sources {
 public:
  Sources(hid_t file, const std::string& name, std::string raw_prefix)
      : raw_prefix_(std::move(raw_prefix)), access_(H5Pcreate(H5P_DATASET_ACCESS)) {
    // Slabs cut across compressed chunks, which would otherwise be unpacked once for each slab.
    h5::check(H5Pset_chunk_cache(access_, 10007, std::size_t{256} << 20, 1.0));
    h5::check(H5Pset_efile_prefix(access_, raw_prefix_.c_str()));
    visit(file, name, 0);
  }

  /// Of the dataset itself, and not of its sources.
  [[nodiscard]] bool has_raw_files() const { return has_raw_files_; }
  [[nodiscard]] bool lacks_raw_files() const { return lacks_raw_files_; }

  [[nodiscard]] SourcedDataset dataset(hid_t file, const std::string& name) const {
    if (!raw_fault_.empty()) throw InputError(raw_fault_);
    const auto open = [kept = std::make_shared<Handle>(shared(file)), name,
                       access = std::make_shared<Handle>(shared(access_))] {
      return Handle(H5Dopen2(*kept, name.c_str(), *access));
    };
    // While a dataset is open, HDF5 refuses it to anyone who gives another prefix for raw files.
    if (has_raw_files_) return {open, {files_.begin(), files_.end()}};
    return {[held = std::make_shared<Handle>(open())] { return shared(*held); },
            {files_.begin(), files_.end()}};
  }

 private:
  Handle visit(hid_t file, const std::string& name, int depth) {
    if (depth > deepest) throw InputError("its virtual datasets are each other's sources");
    const Handle links(H5Pcreate(H5P_LINK_ACCESS));
    const auto note_parent = [](const char* parent, const char*, const char*, const char*,
                                unsigned*, hid_t, void* files) -> herr_t {
      static_cast<std::set<std::string>*>(files)->insert(parent);
      return 0;
    };
    h5::check(H5Pset_elink_cb(links, note_parent, &files_));
    H5Oexists_by_name(file, name.c_str(), links);
    Handle dataset(H5Dopen2(file, name.c_str(), access_));
    const std::string path = file_of(dataset);
    files_.insert(path);
    if (checked_.contains({path, name})) return dataset;
    const Handle creation(H5Dget_create_plist(dataset));
    const fs::path folder = fs::absolute(path).parent_path();
    check_raw_files(dataset, creation, folder);
    if (depth == 0) has_raw_files_ = H5Pget_external_count(creation) > 0;
    if (H5Pget_layout(creation) == H5D_VIRTUAL) {
      std::size_t mappings = 0;
      h5::check(H5Pget_virtual_count(creation, &mappings));
      for (std::size_t i = 0; i < mappings; ++i) require_mapping(creation, i, path, depth);
      dataset.close();
      dataset = open_without_gaps(file, name);
    }
    checked_.emplace(path, name);
    return dataset;
  }

  void check_raw_files(hid_t dataset, hid_t creation, const fs::path& folder) {
    const int count = H5Pget_external_count(creation);
    if (count <= 0) return;
    hsize_t left = static_cast<hsize_t>(checked_size(h5::shape_of(Handle(H5Dget_space(dataset))))) *
                   H5Tget_size(Handle(H5Dget_type(dataset)));
    for (int i = 0; i < count && left > 0; ++i) {
      char name[4096] = {};
      RawOffset offset = 0;
      hsize_t bytes = 0;
      h5::check(H5Pget_external(creation, static_cast<unsigned>(i), sizeof(name) - 1, name, &offset,
                                &bytes));
      bytes = std::min(bytes, left);
      left -= bytes;
      const fs::path path = search_folder("HDF5_EXTFILE_PREFIX", raw_prefix_, folder) / name;
      const hsize_t end = static_cast<hsize_t>(offset) + bytes;
      if (!is_file(path)) {
        lacks_raw_files_ = true;
        raw_fault_ = "its values are in " + path.string() + ", which is missing";
      } else if (fs::file_size(path) < end) {
        raw_fault_ = fmt::format("its values are in {}, which is truncated: it has {} bytes of {}",
                                 path.string(), fs::file_size(path), end);
      }
      files_.insert(path);
    }
  }

  /// Seeks the file where HDF5 does.
  static std::optional<fs::path> find_source(const fs::path& name, const fs::path& holder) {
    if (name == ".") return holder;
    const fs::path folder = fs::absolute(holder).parent_path();
    const fs::path relative = name.is_absolute() ? name.filename() : name;
    for (const fs::path& path :
         {name.is_absolute() ? name : fs::path(),
          search_folder("HDF5_VDS_PREFIX", folder, folder) / relative, folder / relative, relative,
          fs::weakly_canonical(holder).parent_path() / relative}) {
      if (is_file(path)) return path;
    }
    return std::nullopt;
  }

  void require_mapping(hid_t creation, std::size_t i, const std::string& holder, int depth) {
    const std::string files = text_from(
        [&](char* to, std::size_t room) { return H5Pget_virtual_filename(creation, i, to, room); });
    const std::string names = text_from(
        [&](char* to, std::size_t room) { return H5Pget_virtual_dsetname(creation, i, to, room); });
    const Handle taken(H5Pget_virtual_srcspace(creation, i));
    const Handle filled(H5Pget_virtual_vspace(creation, i));
    const bool is_series = for_block(files + names, 0) != for_block(files + names, 1);
    for (Index block = 0; block == 0 || is_series; ++block) {
      const std::string name = for_block(names, block);
      const std::string source = "its source " + for_block(files, block) + ":" + name;
      const std::optional<fs::path> path = find_source(for_block(files, block), holder);
      try {
        const Handle file = path ? h5::open_to_read(*path) : Handle();
        if (!path || H5Oexists_by_name(file, name.c_str(), H5P_DEFAULT) <= 0) {
          if (block > 0) return;
          throw InputError(source + " is missing");
        }
        const Shape shape = h5::shape_of(Handle(H5Dget_space(visit(file, name, depth + 1))));
        if (!supplies(shape, taken, filled))
          throw InputError(source + " is " + to_string(shape) + ", which is not the size it had");
      } catch (const h5::Error& error) {
        throw InputError(source + " cannot be read: " + error.what());
      }
    }
  }

  /// Sources that may grow give the dataset its size. It has gaps if they stop at different places.
  [[nodiscard]] Handle open_without_gaps(hid_t file, const std::string& name) const {
    const Handle to_first_gap(H5Pcopy(access_));
    h5::check(H5Pset_virtual_view(to_first_gap, H5D_VDS_FIRST_MISSING));
    const Shape whole =
        h5::shape_of(Handle(H5Dget_space(Handle(H5Dopen2(file, name.c_str(), to_first_gap)))));
    Handle dataset(H5Dopen2(file, name.c_str(), access_));
    if (h5::shape_of(Handle(H5Dget_space(dataset))) != whole)
      throw InputError("some of its sources are shorter than others");
    return dataset;
  }

  std::string raw_prefix_;
  Handle access_;
  bool has_raw_files_ = false;
  bool lacks_raw_files_ = false;
  std::string raw_fault_;
  std::set<std::string> files_;
  std::set<std::pair<std::string, std::string>> checked_;
};

}  // namespace

SourcedDataset open_with_sources(hid_t file, const std::string& name) {
  const Sources here(file, name, "");
  if (!here.has_raw_files()) return here.dataset(file, name);
  // A raw file's path may be relative to the HDF5 file, or to the folder in which its writer ran.
  const Sources beside(file, name, std::string(origin));
  return (beside.lacks_raw_files() && !here.lacks_raw_files() ? here : beside).dataset(file, name);
}

}  // namespace miniapp::arrays
