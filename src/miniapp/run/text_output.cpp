#include "miniapp/run/text_output.hpp"

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <fstream>

#include <unistd.h>

#include "miniapp/model/errors.hpp"
#include "miniapp/run/output_path.hpp"

namespace miniapp {

void check_text_output(const std::string& path, const std::vector<std::string>& inputs,
                       TextFormat format, bool force) {
  require_writable(path, inputs);
  for (const std::string& other : inputs) {
    if (!other.empty() && std::filesystem::weakly_canonical(std::filesystem::absolute(other)) ==
                              std::filesystem::weakly_canonical(std::filesystem::absolute(path))) {
      throw InputError(path + ": the same name is given for two files");
    }
  }
  std::ifstream existing(path, std::ios::binary);
  std::string start(format.signature.size(), '\0');
  existing.read(start.data(), std::ssize(start));
  if (existing.gcount() > 0 && start != format.signature && !force) {
    throw InputError(path +
                     ": the file exists, and miniapp did not write it. Use --force to replace it, "
                     "or another name");
  }
  require_fitting_ending(path, format.name);
}

void write_text_output(const std::string& path, const std::string& text) {
  // Written beside the file and then moved, so that a full disk leaves the earlier one whole.
  const std::string target = path.empty() ? "" : std::filesystem::weakly_canonical(path).string();
  const std::string draft = target + "." + std::to_string(getpid()) + ".tmp";
  std::FILE* const file = path.empty() ? stdout : std::fopen(draft.c_str(), "wbx");
  bool is_written =
      file != nullptr && std::fwrite(text.data(), 1, text.size(), file) == text.size();
  if (file != nullptr)
    is_written = (path.empty() ? std::fflush(file) : std::fclose(file)) == 0 && is_written;
  if (is_written && (path.empty() || std::rename(draft.c_str(), target.c_str()) == 0)) return;
  const std::string cause = std::strerror(errno);
  if (!path.empty()) std::remove(draft.c_str());
  throw std::runtime_error((path.empty() ? "standard output" : path) + ": cannot write: " + cause);
}

}  // namespace miniapp
