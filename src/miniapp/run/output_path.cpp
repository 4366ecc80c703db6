#include "miniapp/run/output_path.hpp"

#include <cerrno>
#include <cstring>
#include <filesystem>

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include "miniapp/h5/result_reader.hpp"
#include "miniapp/model/errors.hpp"

namespace miniapp {
namespace {

namespace fs = std::filesystem;

/// pi.h5, pi-2.h5, ...
std::string default_name(const Deck& deck, int number) {
  return fs::path(deck.path).stem().string() + (number > 1 ? "-" + std::to_string(number) : "") +
         ".h5";
}

bool is_taken(const std::string& path) {
  std::error_code ignored;
  return fs::exists(fs::symlink_status(path, ignored));
}

[[noreturn]] void refuse_existing(const std::string& path) {
  throw InputError(
      path +
      ": the file exists. Use --force to replace it, --resume to finish it, or another name");
}

[[noreturn]] void refuse_other_deck(const std::string& path) {
  throw InputError(
      path +
      ": cannot resume it, since it was started with a different deck, or different --set options");
}

/// A job killed between claiming its name and writing leaves an empty file.
bool holds_nothing(const std::string& path) {
  std::error_code error;
  return !fs::exists(path, error) || fs::is_empty(path, error);
}

/// The last file under the deck's name that has the same cases, or none yet.
std::string default_name_to_resume(const Deck& deck, const std::string& cases_digest) {
  int number = 1;
  while (is_taken(default_name(deck, number + 1))) ++number;
  for (; number > 0; --number) {
    std::string path = default_name(deck, number);
    if (holds_nothing(path)) return path;
    const std::optional<Attributes> provenance = h5::read_provenance(path);
    if (provenance && provenance->text(of_run::cases_digest) == cases_digest) return path;
  }
  refuse_other_deck(default_name(deck, 1));
}

Output locked(const std::string& path) { return {path, std::make_unique<h5::FileLock>(path), {}}; }

}  // namespace

void require_writable(const std::string& path, const std::vector<std::string>& inputs) {
  std::error_code error;
  for (const std::string& input : inputs) {
    if (fs::equivalent(path, input, error))
      throw InputError(path + ": this is one of the inputs, and will not be replaced");
  }
  const bool exists = fs::exists(path, error);
  if (exists && !fs::is_regular_file(path, error))
    throw InputError(path + ": this is a folder or a device, not a file to write");
  const fs::path folder = fs::absolute(path).parent_path() / "";
  if (access(folder.c_str(), W_OK | X_OK) != 0 || (exists && access(path.c_str(), W_OK) != 0)) {
    throw InputError(path + ": cannot write there: " + std::strerror(errno));
  }
}

void require_fitting_ending(const std::string& path, std::string_view format) {
  // An ending that names no format, as in run.17 or run.out, promises nothing.
  constexpr std::pair<std::string_view, std::string_view> endings[] = {
      {"HDF5", " h5 hdf5 hdf he5 "},
      {"HTML", " html htm "},
      {"CSV", " csv txt text "},
      {"",
       " npy npz mat mtx mm nc nc4 cdf tsv tab asc json jsonl yaml yml toml xml md tex log raw bin"
       " xls xlsx ods doc docx pdf png jpg jpeg svg tif tiff parquet feather arrow pkl pickle pt"
       " pth safetensors onnx rds rda rdata jld jld2 fits vtk vtu zarr db sqlite py m r jl"
       " gz bz2 xz zst zip tar tgz "}};
  const std::string ending = fs::path(path).extension();
  if (ending.empty()) return;
  for (const auto& [name, list] : endings) {
    if (name == format || list.find(" " + lower_case(ending.substr(1)) + " ") == std::string::npos)
      continue;
    const std::string_view usual = format == "HDF5" ? "h5" : format;
    throw InputError(fmt::format(
        "{}: this would be {}, which a name that ends in {} would hide. Name it {}{}", path, format,
        ending, fs::path(path).replace_extension(lower_case(usual)).string(),
        name == "CSV"      ? ", or use --csv for a table of the cases"
        : format == "HDF5" ? "; the first case's array is then /cases/000000/result in it"
                           : ""));
  }
}

std::optional<Output> check_output(const OutputRequest& request, const Deck& deck,
                                   const std::string& cases_digest) {
  std::string path = request.path;
  if (path.empty()) {
    if (access(".", W_OK) != 0)
      throw InputError(default_name(deck, 1) +
                       ": cannot write to the current folder: " + std::strerror(errno));
    if (!request.resume) return std::nullopt;
    path = default_name_to_resume(deck, cases_digest);
  }
  require_writable(path, deck.input_files);
  if (!request.resume) {
    require_fitting_ending(path, "HDF5");
    if (is_taken(path) && !request.force) refuse_existing(path);
    return std::nullopt;
  }
  Output output = locked(path);
  if (holds_nothing(path)) {
    require_fitting_ending(path, "HDF5");
    return output;
  }
  output.earlier = h5::read_to_resume(path);
  const Attributes& provenance = output.earlier->provenance;
  if (provenance[of_run::cases_digest] != cases_digest ||
      provenance[of_run::cases] != std::ssize(deck.cases))
    refuse_other_deck(path);
  return output;
}

Output claim_output(const OutputRequest& request, const Deck& deck) {
  for (int number = 1;; ++number) {
    const std::string path = request.path.empty() ? default_name(deck, number) : request.path;
    if (request.path.empty() && is_taken(path)) continue;
    Output output = locked(path);
    const int file = open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL, 0666);
    if (file >= 0 && close(file) == 0) return output;
    if (errno != EEXIST) throw InputError(path + ": cannot create it: " + std::strerror(errno));
    if (request.path.empty()) continue;
    if (!request.force) refuse_existing(path);
    return output;
  }
}

}  // namespace miniapp
