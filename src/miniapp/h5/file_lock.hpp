#pragma once

#include <string>

namespace miniapp::h5 {

/// ".NAME.ENDING", beside the file that `path` leads to.
std::string hidden_beside(const std::string& path, const std::string& ending);

/// Waits until no other process has the turn at a result file, and keeps the turn while it lives.
/// A process that has the turn may take it again.
///
/// The lock is on a hidden file of its own, because the result file may not exist yet or may be
/// replaced, and because HDF5 and MPI-IO put their own locks on it. Where that file cannot be made
/// or locked, as in a folder that is read-only, nothing is locked.
class FileLock {
 public:
  explicit FileLock(const std::string& path);
  ~FileLock();
  FileLock(const FileLock&) = delete;
  FileLock& operator=(const FileLock&) = delete;

 private:
  std::string name_;
  int descriptor_ = -1;
};

}  // namespace miniapp::h5
