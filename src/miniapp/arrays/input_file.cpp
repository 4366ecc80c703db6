#include "miniapp/arrays/input_file.hpp"

#include <cerrno>
#include <cstring>

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include "miniapp/model/errors.hpp"

namespace miniapp::arrays {

// Without O_NONBLOCK, opening a pipe would wait for a writer.
InputFile::InputFile(const std::string& path)
    : descriptor_(open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC)) {
  if (descriptor_ < 0) throw InputError(std::string("cannot open it: ") + std::strerror(errno));
  struct stat facts {};
  if (fstat(descriptor_, &facts) != 0 || !S_ISREG(facts.st_mode)) {
    close(descriptor_);
    throw InputError(S_ISDIR(facts.st_mode) ? "this is a folder, not a file"
                                            : "this is not a regular file");
  }
  size_ = facts.st_size;
}

InputFile::~InputFile() { close(descriptor_); }

void InputFile::require_size(Index bytes) const {
  if (bytes > size_)
    throw InputError(fmt::format(
        "the file is truncated: its header calls for {} bytes, and it has {}", bytes, size_));
}

void InputFile::read(Index offset, Index bytes, void* to) const {
  require_size(offset + bytes);
  for (Index done = 0; done < bytes;) {
    const ssize_t got = pread(descriptor_, static_cast<char*>(to) + done,
                              static_cast<std::size_t>(bytes - done), offset + done);
    if (got == 0) throw InputError("the file shrank while it was being read");
    if (got < 0 && errno != EINTR)
      throw InputError(std::string("cannot read it: ") + std::strerror(errno));
    if (got > 0) done += got;
  }
}

std::string InputFile::text(Index offset, Index bytes) const {
  require_size(offset + bytes);  // A damaged header must not cost memory.
  std::string part(static_cast<std::size_t>(bytes), '\0');
  read(offset, bytes, part.data());
  return part;
}

}  // namespace miniapp::arrays
