#include "miniapp/h5/catalog.hpp"

#include <algorithm>
#include <bit>
#include <cerrno>
#include <cstring>
#include <fstream>

#include <fcntl.h>
#include <unistd.h>

#include "miniapp/h5/attributes.hpp"
#include "miniapp/h5/isolated.hpp"

namespace miniapp::h5 {
namespace {

Address address_of(hid_t group, const std::string& name) {
  Address address = 0;
  check(H5Rcreate(&address, group, name.c_str(), H5R_OBJECT, -1));
  return address;
}

unsigned reference_count(hid_t object) {
  H5O_info_t info{};
#if H5_VERSION_GE(1, 12, 0)
  check(H5Oget_info(object, &info, H5O_INFO_BASIC));
#else
  check(H5Oget_info2(object, &info, H5O_INFO_BASIC));
#endif
  return info.rc;
}

/// HDF5 has no call for this. In version 0 of its superblock, with addresses of 8 bytes, bytes 64
/// to 71 are the root's address, and zeros after them say that nothing about the root is cached.
/// A write within one page is never cut short by a signal.
void switch_root(const std::string& path, Address root) {
  static_assert(std::endian::native == std::endian::little && sizeof(Address) == 8);
  const Address entry[] = {root, 0};
  const int file = open(path.c_str(), O_WRONLY);
  const bool is_written = file >= 0 && pwrite(file, entry, sizeof(entry), 64) == sizeof(entry);
  if (file < 0 || close(file) != 0 || !is_written) throw Error(std::strerror(errno));
}

}  // namespace

Listing list_contents(hid_t file) {
  Listing listing;
  const Handle cases(H5Gopen2(file, "cases", H5P_DEFAULT));
  for (const std::string& name : links_in(cases, false)) {
    note_progress();
    listing.cases.emplace_back(name, address_of(cases, name));
  }
  for (const std::string& name : links_in(file, false)) {
    if (name != "cases") listing.beside_cases[name] = address_of(file, name);
  }
  return listing;
}

Handle open_at(hid_t file, Address address) {
  return Handle(H5Rdereference2(file, H5P_DEFAULT, H5R_OBJECT, &address));
}

Address create_unnamed_group(hid_t file, std::size_t links) {
  // Up to here the links are in the group's header, which a reader takes in at once.
  constexpr std::size_t most_in_header = 1024;
  const Handle creation(H5Pcreate(H5P_GROUP_CREATE));
  check(H5Pset_link_phase_change(creation, most_in_header, 0));
  check(H5Pset_est_link_info(creation, static_cast<unsigned>(std::min(links, most_in_header)), 8));
  prepare_for_attributes(creation);
  const Handle group(H5Gcreate_anon(file, creation, H5P_DEFAULT));
  check(H5Oincr_refcount(group));  // Otherwise closing would delete it.
  return address_of(group, ".");
}

void add_link(hid_t group, const std::string& name, Address target) {
  const Handle object = open_at(group, target);
  check(H5Olink(object, group, name.c_str(), H5P_DEFAULT, H5P_DEFAULT));
  // The count is 2 by the time that a reader can reach the object. Keeping it there means that a
  // later link rewrites the object's header with the bytes that it already has.
  if (reference_count(object) > 2) check(H5Odecr_refcount(object));
}

void create_switchable_file(const std::string& path) {
  const Handle access(H5Pcreate(H5P_FILE_ACCESS));
  check(H5Pset_libver_bounds(access, H5F_LIBVER_EARLIEST, H5F_LIBVER_V18));
  Handle(H5Fcreate(path.c_str(), H5F_ACC_EXCL, H5P_DEFAULT, access)).close();
}

bool is_switchable(const std::string& path) {
  // The signature, the versions of the superblock and its parts, and the sizes of its numbers.
  constexpr std::string_view expected("\x89HDF\r\n\x1a\n\0\0\0\0\0\x08\x08", 15);
  std::string start(expected.size(), '\0');
  std::ifstream(path, std::ios::binary).read(start.data(), std::ssize(start));
  return start == expected;
}

void Catalog::add_case(const std::string& name, Address address) {
  listing_.cases.emplace_back(name, address);
}

void Catalog::set_attribute(const Required<Index>& field, Index value) {
  attributes_.set(field, value);
  live_.root = spare_.root = 0;
}

void Catalog::set_member(const std::string& name, Address address) {
  listing_.beside_cases[name] = address;
  live_.root = spare_.root = 0;
}

Index Catalog::bytes_to_commit() const {
  constexpr Index for_a_link = 128;
  constexpr Index for_new_blocks = 1 << 17;  // The most is when /cases outgrows its header.
  return for_new_blocks + bytes_to_store(attributes_) +
         for_a_link * static_cast<Index>(listing_.cases.size() - spare_.linked);
}

void Catalog::commit(Handle file, const std::string& path) {
  if (spare_.cases == 0) spare_.cases = create_unnamed_group(file, expected_cases_);
  for (const Handle cases = open_at(file, spare_.cases); spare_.linked < listing_.cases.size();) {
    const auto& [name, address] = listing_.cases[spare_.linked++];
    add_link(cases, name, address);
  }
  if (spare_.root == 0) {
    spare_.root = create_unnamed_group(file, listing_.beside_cases.size() + 1);
    const Handle root = open_at(file, spare_.root);
    add_link(root, "cases", spare_.cases);
    for (const auto& [name, address] : listing_.beside_cases) add_link(root, name, address);
    write_attributes(root, attributes_);
  }
  file.close();
  switch_root(path, spare_.root);
  std::swap(live_, spare_);
}

}  // namespace miniapp::h5
