#include "miniapp/arrays/archive.hpp"

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <memory>
#include <vector>

#include <unistd.h>
#include <zip.h>
#include <zlib.h>

#include "miniapp/arrays/formats.hpp"

namespace miniapp::arrays {
namespace {

[[noreturn]] void refuse_damaged(const std::string& cause) {
  throw InputError("the archive is truncated or damaged: " + cause);
}

[[noreturn]] void refuse_scratch(const std::string& path) {
  throw InputError("cannot unpack it to " + path + ": " + std::strerror(errno) +
                   "; set TMPDIR to another folder");
}

/// Copies until `read` gives no more. Both libraries test their checksum at the end.
template <class Read>
void copy_all(const Read& read, const ScratchFile& to) {
  std::ofstream file(to.path(), std::ios::binary);
  std::vector<char> buffer(std::size_t{1} << 20);
  for (Index got = 0;
       file && (got = read(buffer.data(), static_cast<unsigned>(buffer.size()))) > 0;)
    file.write(buffer.data(), got);
  if (!file.flush()) refuse_scratch(to.path());
}

}  // namespace

ScratchFile::ScratchFile() {
  const char* const folder = std::getenv("TMPDIR");
  path_ = std::filesystem::path(folder != nullptr ? folder : "/tmp") / "miniapp-XXXXXX";
  const int descriptor = mkstemp(path_.data());
  if (descriptor < 0) refuse_scratch(path_);
  close(descriptor);
}

ScratchFile::~ScratchFile() { unlink(path_.c_str()); }

void gunzip(const std::string& path, const ScratchFile& to) {
  const std::unique_ptr<gzFile_s, int (*)(gzFile)> file(gzopen(path.c_str(), "rb"), gzclose);
  if (!file) throw std::bad_alloc();
  gzbuffer(file.get(), 1 << 17);
  copy_all([&](char* bytes, unsigned most) { return gzread(file.get(), bytes, most); }, to);
  int status = Z_OK;
  const std::string cause = gzerror(file.get(), &status);
  // zlib puts the path before the cause.
  if (status != Z_OK) refuse_damaged(cause.substr(cause.starts_with(path) ? path.size() + 2 : 0));
}

std::string unzip(const std::string& path, const std::optional<std::string>& wanted,
                  const ScratchFile& to) {
  const std::unique_ptr<zip_t, void (*)(zip_t*)> archive(
      zip_open(path.c_str(), ZIP_RDONLY, nullptr), zip_discard);
  if (!archive) refuse_damaged("its list of members cannot be read");
  std::vector<std::string> names;
  std::vector<zip_uint64_t> numbers;
  const auto members = static_cast<zip_uint64_t>(zip_get_num_entries(archive.get(), 0));
  for (zip_uint64_t i = 0; i < members; ++i) {
    const char* const given = zip_get_name(archive.get(), i, 0);
    const std::string name = given != nullptr ? given : "";
    if (name == "[Content_Types].xml" || name == "mimetype")
      throw InputError("this is a spreadsheet or a document; save the table as .csv");
    if (name.ends_with('/') || name.starts_with("__MACOSX/")) continue;
    names.push_back(name.ends_with(".npy") && name != wanted ? name.substr(0, name.size() - 4)
                                                             : name);
    numbers.push_back(i);
  }
  std::string name = choose_array(wanted, names);
  const auto place =
      static_cast<std::size_t>(std::find(names.begin(), names.end(), name) - names.begin());
  const std::unique_ptr<zip_file_t, int (*)(zip_file_t*)> member(
      zip_fopen_index(archive.get(), numbers[place], 0), zip_fclose);
  if (!member) throw InputError(std::string("cannot unpack it: ") + zip_strerror(archive.get()));
  copy_all(
      [&](char* bytes, unsigned most) {
        const Index got = zip_fread(member.get(), bytes, most);
        if (got < 0) refuse_damaged(zip_file_strerror(member.get()));
        return got;
      },
      to);
  return name;
}

}  // namespace miniapp::arrays
