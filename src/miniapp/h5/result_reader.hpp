#pragma once
// Reads a result file, which may be damaged, and which a job may still be writing.

#include <map>
#include <optional>
#include <string>

#include "miniapp/h5/catalog.hpp"
#include "miniapp/h5/datasets.hpp"
#include "miniapp/model/record.hpp"

namespace miniapp::h5 {

inline constexpr Index format_version = 1;

/// "000012", the name of a case or a verdict.
std::string member_name(Index number);

// These three read in a child process. They throw InputError if the file cannot be read.

Results read_results(const std::string& path);
/// Also reads every stored result, to check it against its digest, and checks that the file can be
/// added to.
Results read_to_resume(const std::string& path);
/// The root's attributes alone, or nothing if this HDF5 file is not a result file.
std::optional<Attributes> read_provenance(const std::string& path);

/// The file as it was when this was made. For use within `isolated`.
class Snapshot {
 public:
  explicit Snapshot(const std::string& path);

  [[nodiscard]] Results results() const;
  [[nodiscard]] std::optional<StoredArray> array(const Record& record,
                                                 const std::string& name) const;
  /// Whether the stored result, if there is one, has the record's digest.
  [[nodiscard]] bool is_intact(const Record& record) const;

 private:
  std::string path_;
  Handle file_;
  Attributes provenance_;
  std::map<Index, Address> cases_;
  std::map<std::string, Address> beside_cases_;
};

}  // namespace miniapp::h5
