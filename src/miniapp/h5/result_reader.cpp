#include "miniapp/h5/result_reader.hpp"

#include <charconv>
#include <filesystem>

#include <fmt/format.h>

#include "miniapp/h5/attributes.hpp"
#include "miniapp/h5/file_lock.hpp"
#include "miniapp/h5/isolated.hpp"
#include "miniapp/h5/transfer.hpp"
#include "miniapp/model/errors.hpp"

namespace miniapp::h5 {
namespace {

bool is_result_file(hid_t file) { return check(H5Aexists(file, of_run::format_version.name)) > 0; }

Attributes checked(Attributes attributes, const Schema& schema, const std::string& owner) {
  if (const AnyField* const field = attributes.first_violation(schema))
    throw Error(fmt::format("the attribute `{}` of {} is missing or damaged", field->name, owner));
  return attributes;
}

/// The version comes first, since a later format may have other attributes.
Attributes read_root(hid_t file, const std::string& path) {
  Attributes root = read_attributes(file);
  const Optional<Index> version(of_run::format_version.name);
  if (root[version] > format_version) {
    throw InputError(fmt::format("{}: its format is {}, and this miniapp reads up to {}", path,
                                 root.text(version), format_version));
  }
  return checked(std::move(root), of_run::schema, "its root");
}

Record read_case(hid_t group, Index number) {
  Record record{
      checked(read_attributes(group), of_case::schema, fmt::format("case {}", number)), number, {}};
  for (const std::string& name : links_in(group, false)) {
    if (H5Iget_type(Handle(H5Oopen(group, name.c_str(), H5P_DEFAULT))) != H5I_DATASET) continue;
    const StoredArray array(group, name);
    if (!name.starts_with("result") && array.shape().size() == 1)
      record.series[name] = array.read({{0}, array.shape()});
  }
  return record;
}

Results read_isolated(const std::string& path, const std::function<Results()>& read) {
  std::error_code ignored;
  if (std::filesystem::exists(path, ignored) && !std::filesystem::is_regular_file(path, ignored))
    throw InputError(path + ": this is a folder or a device, not a result file");
  try {
    return from_bytes(isolated(path, [&] { return to_bytes(read()); }));
  } catch (const InputError&) {
    const FileLock removes_what_a_crashed_child_left(path);
    throw;
  }
}

}  // namespace

std::string member_name(Index number) { return fmt::format("{:06}", number); }

Snapshot::Snapshot(const std::string& path) : path_(path) {
  // A running job changes the list of cases, but never a case.
  const FileLock lock(path);
  file_ = open_to_read(path);
  if (!is_result_file(file_))
    throw InputError(path + ": this HDF5 file is not a result file of miniapp");
  provenance_ = read_root(file_, path);
  Listing listing = list_contents(file_);
  for (const auto& [name, address] : listing.cases) {
    Index number = -1;
    std::from_chars(name.data(), name.data() + name.size(), number);
    if (number < 0 || number >= provenance_[of_run::cases] || name != member_name(number))
      throw Error("its deck has no case " + in_quotes(name));
    cases_[number] = address;
  }
  beside_cases_ = std::move(listing.beside_cases);
  if (std::ssize(cases_) < provenance_[of_run::cases]) provenance_.set(of_run::complete, Index{0});
}

Results Snapshot::results() const {
  Results results{path_, provenance_, {}, {}};
  for (const auto& [number, address] : cases_) {
    note_progress();
    results.records.push_back(read_case(open_at(file_, address), number));
  }
  for (const auto& [name, address] : beside_cases_) {
    const Handle member = open_at(file_, address);
    if (name != "verdicts") continue;
    for (const std::string& entry : links_in(member, false)) {
      note_progress();
      const Handle group(H5Gopen2(member, entry.c_str(), H5P_DEFAULT));
      results.verdicts.push_back(
          checked(read_attributes(group), of_verdict::schema, "verdict " + entry));
    }
  }
  return results;
}

std::optional<StoredArray> Snapshot::array(const Record& record, const std::string& name) const {
  note_progress();
  const Handle group = open_at(file_, cases_.at(record.number_in_deck));
  if (check(H5Lexists(group, name.c_str(), H5P_DEFAULT)) == 0) return std::nullopt;
  return StoredArray(group, name);
}

bool Snapshot::is_intact(const Record& record) const {
  const std::optional<StoredArray> result = array(record, "result");
  return !result || result->digest() == record[of_case::digest];
}

Results read_results(const std::string& path) {
  return read_isolated(path, [&] { return Snapshot(path).results(); });
}

Results read_to_resume(const std::string& path) {
  return read_isolated(path, [&] {
    const Snapshot snapshot(path);
    Results results = snapshot.results();
    if (!is_switchable(path))
      throw InputError(path + ": cannot resume it, since another program has rewritten its header");
    for (const Record& record : results.records) {
      if (!snapshot.is_intact(record))
        throw Error(fmt::format("the result of case {} is damaged", record.number_in_deck));
    }
    return results;
  });
}

std::optional<Attributes> read_provenance(const std::string& path) {
  Results results = read_isolated(path, [&] {
    const FileLock lock(path);
    const Handle file = open_to_read(path);
    return Results{path, is_result_file(file) ? read_root(file, path) : Attributes{}, {}, {}};
  });
  if (!results.provenance.has(of_run::format_version)) return std::nullopt;
  return std::move(results.provenance);
}

}  // namespace miniapp::h5
