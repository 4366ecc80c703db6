#include <algorithm>
#include <filesystem>

#include <fmt/format.h>

#include "miniapp/arrays/formats.hpp"
#include "miniapp/arrays/input_file.hpp"
#include "miniapp/h5/handle.hpp"
#include "miniapp/model/names.hpp"

namespace miniapp::arrays {
namespace {

using namespace std::string_view_literals;

/// The start of a file, less any byte-order mark.
struct Head {
  const std::string& path;
  std::string_view bytes;

  [[nodiscard]] bool is_binary() const { return bytes.find('\0') != std::string_view::npos; }
};

struct Format {
  bool (*recognises)(const Head&);
  std::shared_ptr<Array> (*open)(const Request&);
};

std::string_view without_mark(std::string_view text) {
  return text.starts_with("\xEF\xBB\xBF") ? text.substr(3) : text;
}

template <auto Parse>
std::shared_ptr<Array> open_as_text(const Request& request) {
  return Parse(without_mark(InputFile(request.path).contents()), request);
}

// The first that recognises a file reads it. Only version 4 of MATLAB's format has no signature.
constexpr Format formats[] = {
    {[](const Head& h) {
       return h.is_binary() &&
              (h.bytes.starts_with("MATLAB") ||
               (lower_case(h.path).ends_with(".mat") && !h.bytes.starts_with("\x89HDF")));
     },
     open_matlab},
    {[](const Head& h) {
       return h.bytes.starts_with("\x89HDF") || (h.is_binary() && H5Fis_hdf5(h.path.c_str()) > 0);
     },
     open_hdf5},
    {[](const Head& h) { return h.bytes.starts_with("\x93NUMPY"); }, open_npy},
    {[](const Head& h) {
       return lower_case(h.bytes).find("%matrixmarket") != std::string::npos ||
              lower_case(h.path).ends_with(".mtx");
     },
     open_as_text<parse_matrix_market>},
    {[](const Head& h) { return !h.is_binary(); }, open_as_text<parse_text>},
};

std::string why_unreadable(std::string_view head) {
  if (head.starts_with("PK"))
    return "this is a zip archive, such as .npz or .xlsx; save the array as .npy or .csv";
  if (head.starts_with("\x1f\x8b")) return "this is compressed with gzip; unpack it first";
  return "this is not HDF5, MATLAB, .npy, or text in UTF-8; if it is text, save it as UTF-8";
}

std::shared_ptr<Array> open_by_content(const Request& request) {
  const InputFile file(request.path);
  if (file.size() == 0) throw InputError("the file is empty");
  std::string head(static_cast<std::size_t>(std::min<Index>(file.size(), 256)), '\0');
  file.read(0, std::ssize(head), head.data());
  for (const Format& format : formats) {
    if (format.recognises({request.path, without_mark(head)})) return format.open(request);
  }
  throw InputError(why_unreadable(head));
}

}  // namespace

std::shared_ptr<Array> open(const Request& request) {
  try {
    std::shared_ptr<Array> array = open_by_content(request);
    if (request.name && array->label.empty())
      throw InputError("this format holds one array and no names; leave `name` out");
    array->label = request.path + (array->label.empty() ? "" : ":" + array->label);
    array->source_files.push_back(request.path);
    return array;
  } catch (const TextError& error) {
    throw InputError(request.path + ":" + error.what());
  } catch (const InputError& error) {
    throw InputError(request.path + ": " + error.what());
  } catch (const h5::Error& error) {
    throw InputError(request.path + ": " + error.what());
  } catch (const std::bad_alloc&) {
    throw InputError(request.path + ": there is not enough memory to read it");
  }
}

std::string choose_array(const std::optional<std::string>& wanted,
                         const std::vector<std::string>& names) {
  constexpr std::size_t most_listed = 30;
  if (names.empty()) throw InputError("the file holds no arrays");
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
  std::vector<std::string> shown;
  for (std::size_t i = 0; i < std::min(names.size(), most_listed); ++i)
    shown.push_back(in_quotes(names[i]));
  if (names.size() > most_listed)
    shown.push_back(fmt::format("{} more", names.size() - most_listed));
  throw InputError(
      (wanted ? "there is no array " + in_quotes(*wanted) : "give the array's `name`") +
      "; the file holds " + listed(shown));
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
