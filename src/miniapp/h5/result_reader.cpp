#include <charconv>
#include <filesystem>

#include <fmt/format.h>

#include "miniapp/h5/attributes.hpp"
#include "miniapp/h5/result_file.hpp"
#include "miniapp/model/errors.hpp"

namespace miniapp::h5 {
namespace {

Record read_case(hid_t cases, const std::string& name) {
  constexpr Index longest_series = 100'000'000;
  const Handle group(H5Gopen2(cases, name.c_str(), H5P_DEFAULT));
  Record record{read_attributes(group), 0, {}};
  std::from_chars(name.data(), name.data() + name.size(), record.number_in_deck);
  for (const std::string& member : links_in(group, false)) {
    if (member.starts_with("result")) {
      record.set("has_" + member, Index{1});
      continue;
    }
    const Handle dataset(H5Oopen(group, member.c_str(), H5P_DEFAULT));
    if (H5Iget_type(dataset) != H5I_DATASET) continue;
    const Shape shape = shape_of(Handle(H5Dget_space(dataset)));
    if (shape.size() != 1 || shape[0] < 1 || shape[0] > longest_series) continue;
    std::vector<double>& series = record.series[member];
    series.resize(static_cast<std::size_t>(shape[0]));
    check(H5Dread(dataset, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, series.data()));
  }
  return record;
}

}  // namespace

std::string case_path(Index number) { return fmt::format("/cases/{:06}", number); }

Results read_results(const std::string& path) {
  if (std::filesystem::is_directory(path))
    throw InputError(path + ": this is a folder, not a result file");
  try {
    const Handle file = open_to_read(path);
    Results results{path, read_attributes(file), {}};
    const Index version = results.provenance.integer("format_version");
    if (version < 1) throw InputError(path + ": this HDF5 file is not a result file of miniapp");
    if (version > format_version) {
      throw InputError(fmt::format("{}: its format is {}, and this miniapp reads up to {}", path,
                                   version, format_version));
    }
    const Handle cases(H5Gopen2(file, "cases", H5P_DEFAULT));
    for (const std::string& name : links_in(cases, false))
      results.records.push_back(read_case(cases, name));
    return results;
  } catch (const Error& error) {
    throw InputError(fmt::format("{}: cannot read it as a result file: {}", path, error.what()));
  }
}

}  // namespace miniapp::h5
