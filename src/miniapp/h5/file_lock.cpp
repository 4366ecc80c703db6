#include "miniapp/h5/file_lock.hpp"

#include <filesystem>
#include <set>

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

namespace miniapp::h5 {
namespace {

std::set<std::string>& held_locks() {
  static std::set<std::string> names;
  return names;
}

bool has_name(int descriptor, const std::string& name) {
  struct stat opened {};
  struct stat named {};
  return fstat(descriptor, &opened) == 0 && stat(name.c_str(), &named) == 0 &&
         opened.st_ino == named.st_ino;
}

}  // namespace

std::string hidden_beside(const std::string& path, const std::string& ending) {
  std::error_code error;
  std::filesystem::path target =
      std::filesystem::weakly_canonical("." / std::filesystem::path(path), error);
  if (error) target = path;
  return target.parent_path() / ("." + target.filename().string() + "." + ending);
}

FileLock::FileLock(const std::string& path) : name_(hidden_beside(path, "lock")) {
  if (held_locks().contains(name_)) return;
  // A holder removes the file as it leaves, so whoever waited on that one must start again.
  while ((descriptor_ = open(name_.c_str(), O_RDWR | O_CREAT | O_NOFOLLOW, 0666)) >= 0) {
    if (flock(descriptor_, LOCK_EX) != 0 || has_name(descriptor_, name_)) {
      held_locks().insert(name_);
      return;
    }
    close(descriptor_);
  }
}

FileLock::~FileLock() {
  if (descriptor_ < 0) return;
  held_locks().erase(name_);
  unlink(name_.c_str());
  close(descriptor_);
}

}  // namespace miniapp::h5
