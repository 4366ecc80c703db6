#include "miniapp/run/output_path.hpp"

#include <cerrno>
#include <cstring>
#include <filesystem>

#include <fcntl.h>
#include <unistd.h>

#include "miniapp/h5/result_file.hpp"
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

/// The last file under the deck's name that has the same cases.
std::optional<Results> find_by_default_name(const Deck& deck, const std::string& cases_digest) {
  std::optional<Results> found;
  for (int number = 1; is_taken(default_name(deck, number)); ++number) {
    try {
      Results earlier = h5::read_results(default_name(deck, number));
      if (earlier.provenance.text("cases_digest") == cases_digest) found = std::move(earlier);
    } catch (const InputError&) {
      continue;  // Some other file has the name.
    }
  }
  if (!found && is_taken(default_name(deck, 1))) refuse_other_deck(default_name(deck, 1));
  return found;
}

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

std::optional<Results> check_output(const OutputRequest& request, const Deck& deck,
                                    const std::string& cases_digest) {
  if (request.path.empty()) {
    if (access(".", W_OK) != 0)
      throw InputError(default_name(deck, 1) +
                       ": cannot write to the current folder: " + std::strerror(errno));
    return request.resume ? find_by_default_name(deck, cases_digest) : std::nullopt;
  }
  require_writable(request.path, deck.input_files);
  if (!is_taken(request.path) || request.force) return std::nullopt;
  if (!request.resume) refuse_existing(request.path);
  // A job killed between claiming its name and writing leaves an empty file.
  if (fs::is_empty(request.path)) return std::nullopt;
  Results earlier = h5::read_results(request.path);
  if (earlier.provenance.text("cases_digest") != cases_digest) refuse_other_deck(request.path);
  return earlier;
}

std::string claim_output(const OutputRequest& request, const Deck& deck) {
  for (int number = 1;; ++number) {
    std::string path = request.path.empty() ? default_name(deck, number) : request.path;
    const int file = open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL, 0666);
    if (file >= 0 && close(file) == 0) return path;
    if (errno != EEXIST) throw InputError(path + ": cannot create it: " + std::strerror(errno));
    if (request.path.empty()) continue;
    if (!request.force && !request.resume) refuse_existing(path);
    return path;
  }
}

}  // namespace miniapp
