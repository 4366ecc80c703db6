#include <algorithm>
#include <tuple>
#include <utility>

#include <fmt/format.h>

#include "miniapp/arrays/archive.hpp"
#include "miniapp/arrays/formats.hpp"
#include "miniapp/arrays/input_file.hpp"
#include "miniapp/arrays/storage.hpp"
#include "miniapp/h5/handle.hpp"
#include "miniapp/model/names.hpp"

namespace miniapp::arrays {
namespace {

/// The start of a file, less any byte-order mark.
struct Head {
  const std::string& path;
  const std::string& name;  // in lower case; of what was packed, if the file was
  std::string_view bytes;

  [[nodiscard]] bool is_binary() const { return bytes.find('\0') != std::string_view::npos; }
};

struct Format {
  bool (*recognises)(const Head&);
  std::shared_ptr<Array> (*open)(const Request&);
  bool is_table = false;
};

std::string_view without_mark(std::string_view text) {
  return text.starts_with("\xEF\xBB\xBF") ? text.substr(3) : text;
}

template <auto Parse>
std::shared_ptr<Array> open_as_text(const Request& request) {
  const InputFile file(request.path);
  return Parse(without_mark(file.text(0, file.size())), request);
}

// The first that recognises a file reads it. Only version 4 of MATLAB's format has no signature.
constexpr Format formats[] = {
    {[](const Head& h) {
       return h.is_binary() && (h.bytes.starts_with("MATLAB") ||
                                (h.name.ends_with(".mat") && !h.bytes.starts_with("\x89HDF")));
     },
     open_matlab},
    {[](const Head& h) {
       return h.bytes.starts_with("\x89HDF") || (h.is_binary() && H5Fis_hdf5(h.path.c_str()) > 0);
     },
     open_hdf5},
    {[](const Head& h) { return h.bytes.starts_with("\x93NUMPY"); }, open_npy},
    {[](const Head& h) {
       return !h.is_binary() && (lower_case(h.bytes).find("%matrixmarket") != std::string::npos ||
                                 h.name.ends_with(".mtx"));
     },
     open_as_text<parse_matrix_market>},
    {[](const Head& h) { return !h.is_binary(); }, open_as_text<parse_text>, true},
};

/// Formats that are known by their signature, and not read.
void require_readable(std::string_view head) {
  constexpr std::string_view netcdf3 = "netCDF-3; convert it with `nccopy -k nc4 OLD.nc NEW.nc`";
  constexpr std::tuple<std::size_t, std::string_view, std::string_view> known[] = {
      {0, "CDF\x01", netcdf3},
      {0, "CDF\x02", netcdf3},
      {0, "CDF\x05", netcdf3},
      {0, "Octave-1-", "Octave's binary format; write the file with `save -v7`"},
      {4, "1AY&SY", "compressed with bzip2; unpack it first"},
      {0, "\xfd\x37zXZ", "compressed with xz; unpack it first"},
      {0, "\x28\xb5\x2f\xfd", "compressed with zstd; unpack it first"},
      {257, "ustar", "a tar archive; unpack it first"}};
  for (const auto& [offset, signature, what] : known) {
    if (offset < head.size() && head.substr(offset).starts_with(signature))
      throw InputError("this is " + std::string(what));
  }
}

/// `depth` counts the archives that the file was in. An archive can be made to hold itself.
std::shared_ptr<Array> open_by_content(const Request& request, const std::string& name, int depth) {
  const InputFile file(request.path);
  if (file.size() == 0) throw InputError("the file is empty");
  const std::string head = file.text(0, std::min<Index>(file.size(), 512));
  require_readable(head);
  const bool is_zip = head.starts_with("PK\x03\x04") || head.starts_with("PK\x05\x06");
  if ((is_zip || head.starts_with("\x1f\x8b")) && depth < 2) {
    const ScratchFile scratch;
    Request unpacked = request;
    unpacked.path = scratch.path();
    if (!is_zip) {
      gunzip(request.path, scratch);
      return open_by_content(unpacked, name.substr(0, name.rfind(".gz")), depth + 1);
    }
    const std::string member = unzip(request.path, std::exchange(unpacked.name, {}), scratch);
    auto array = open_by_content(unpacked, lower_case(member), depth + 1);
    array->label = member;
    return array;
  }
  for (const Format& format : formats) {
    if (!format.recognises({request.path, name, without_mark(head)})) continue;
    if (!format.is_table && request.table != TableOptions{})
      throw InputError("`columns`, `skip` and `separator` are for text tables, and this is none");
    auto array = format.open(request);
    if (depth > 0) std::erase(array->source_files, request.path);
    return array;
  }
  throw InputError(
      "this is not HDF5, MATLAB, .npy, or text in UTF-8; if it is text, save it as UTF-8");
}

}  // namespace

std::shared_ptr<Array> open(const Request& request) {
  try {
    std::shared_ptr<Array> array = open_by_content(request, lower_case(request.path), 0);
    if (request.name && array->label.empty())
      throw InputError("this format holds one array and no names; leave `name` out");
    array->label = request.path + (array->label.empty() ? "" : ":" + array->label);
    if (std::count(array->source_files.begin(), array->source_files.end(), request.path) == 0)
      array->source_files.push_back(request.path);
    if (request.transpose && array->shape.size() >= 2) array = transposed(array);
    array->stated_digits = request.stated_digits;
    return array;
  } catch (const TextError& error) {
    throw InputError(request.path + ":" + error.what());
  } catch (const std::runtime_error& error) {
    // HDF5's errors and the file system's, too, are faults of the file.
    throw InputError(request.path + ": " + error.what());
  } catch (const std::bad_alloc&) {
    throw InputError(request.path + ": there is not enough memory to read it");
  }
}

std::string choose_array(const std::optional<std::string>& wanted,
                         const std::vector<std::string>& names) {
  if (names.empty()) throw InputError(holdings(names));
  if (!wanted && names.size() == 1) return names[0];
  if (wanted) {
    std::string bare = wanted->starts_with('/') ? wanted->substr(1) : *wanted;
    if (std::find(names.begin(), names.end(), bare) != names.end()) return bare;
    const auto differs_in_case = [&](const std::string& name) {
      return lower_case(name) == lower_case(bare);
    };
    if (std::count_if(names.begin(), names.end(), differs_in_case) == 1)
      return *std::find_if(names.begin(), names.end(), differs_in_case);
  }
  throw InputError(
      (wanted ? "there is no array " + in_quotes(*wanted) : "give the array's `name`") + "; " +
      holdings(names));
}

std::string holdings(const std::vector<std::string>& names) {
  constexpr std::size_t most_listed = 30;
  std::vector<std::string> shown;
  for (std::size_t i = 0; i < std::min(names.size(), most_listed); ++i)
    shown.push_back(in_quotes(names[i]));
  if (names.size() > most_listed)
    shown.push_back(fmt::format("{} more", names.size() - most_listed));
  return "the file holds " + (names.empty() ? "no arrays" : listed(shown));
}

Index checked_size(const Shape& shape) {
  double size = 1;
  for (const Index extent : shape)
    size *= extent < 0 ? 0x1p63 : static_cast<double>(std::max<Index>(extent, 1));
  if (size > 0x1p53)
    throw InputError("its header claims " + to_string(shape) + " values, which no file can hold");
  return size_of(shape);
}

void refuse_complex() { throw InputError("the data is complex; samesum adds real numbers"); }

}  // namespace miniapp::arrays
