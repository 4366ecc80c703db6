#pragma once
// What makes the result file safe to kill at any write.
//
// HDF5 has no journal, and adding one link to a large group rewrites several blocks. So HDF5 is
// never asked to change anything that a reader can reach. The file holds two copies of its root
// group and of /cases, which link to the same cases, and its first block has the address of one of
// them. A change is made to the other copy, the file is closed, and then one small write changes
// that address. A copy that a killed job left half changed is never used again.

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "miniapp/h5/handle.hpp"
#include "miniapp/model/record.hpp"

namespace miniapp::h5 {

/// An object's place in the file.
using Address = hobj_ref_t;
using Links = std::vector<std::pair<std::string, Address>>;

/// What the root leads to.
struct Listing {
  Links cases;
  std::map<std::string, Address> beside_cases;
};

Listing list_contents(hid_t file);
Handle open_at(hid_t file, Address address);

/// A group that nothing links to yet, with room for so many links.
Address create_unnamed_group(hid_t file, std::size_t links);
void add_link(hid_t group, const std::string& name, Address target);

/// Creates a file whose root can be switched. It must not exist.
void create_switchable_file(const std::string& path);
bool is_switchable(const std::string& path);

class Catalog {
 public:
  Catalog() = default;
  Catalog(Attributes attributes, Listing listing, std::size_t expected_cases)
      : attributes_(std::move(attributes)),
        listing_(std::move(listing)),
        expected_cases_(expected_cases) {}

  // These three change nothing in the file.
  void add_case(const std::string& name, Address address);
  void set_attribute(const Required<Index>& field, Index value);
  void set_member(const std::string& name, Address address);

  /// At least what `commit` can add to the file, after a few more changes.
  [[nodiscard]] Index bytes_to_commit() const;

  /// Brings the spare copy up to date, closes the file, and makes that copy the file's root.
  void commit(Handle file, const std::string& path);

 private:
  struct Copy {
    Address root = 0;  // or 0, if it must be made anew
    Address cases = 0;
    std::size_t linked = 0;  // how many of the listing's cases it has
  };

  Attributes attributes_;
  Listing listing_;
  std::size_t expected_cases_ = 0;
  Copy live_;
  Copy spare_;
};

}  // namespace miniapp::h5
