#pragma once
// The sections of a report. Each is empty unless the cases support it.

#include <algorithm>
#include <map>
#include <string>
#include <vector>

#include "miniapp/model/names.hpp"
#include "miniapp/model/record.hpp"
#include "miniapp/report/html.hpp"

namespace miniapp::report {

using Cases = std::vector<const Record*>;

/// The page sets these, since it shows the cases of several files together.
inline const Required<std::string> file_of_case("file");
inline const Required<std::string> study_of_case("study");

Section verdicts(const std::vector<Results>& runs);
Section suites(const std::vector<Results>& runs);
Section error_against_size(const Cases& cases);
Section error_against_condition(const Cases& cases);
Section accuracy_against_cost(const Cases& cases);
Section digest_grid(const Cases& cases);
Section scaling(const Cases& cases);
Section pattern_ratios(const Cases& cases);

/// The cases that agree in these fields, in the order in which each group first appears.
inline std::vector<Cases> grouped(const Cases& cases, std::initializer_list<AnyField> fields) {
  std::map<std::string, std::size_t> places;
  std::vector<Cases> groups;
  for (const Record* record : cases) {
    std::string key;
    for (const AnyField& field : fields) key += record->text(field) + '\n';
    const auto [place, is_new] = places.try_emplace(key, groups.size());
    if (is_new) groups.emplace_back();
    groups[place->second].push_back(record);
  }
  return groups;
}

inline Cases having(Cases cases, const AnyField& field) {
  std::erase_if(cases, [&](const Record* record) { return !record->has(field); });
  return cases;
}

inline Cases in_mode(Cases cases, Mode mode) {
  std::erase_if(cases, [&](const Record* r) { return (*r)[of_case::sum] != name_of(mode); });
  return cases;
}

inline const Record& least_accurate(const Cases& cases) {
  return **std::ranges::max_element(
      cases, {}, [](const Record* r) { return r->or_nan(of_case::relative_error); });
}

/// A mode has the same colour and marker in every chart.
inline int style_of(const Record& record) {
  return static_cast<int>(find_name<Mode>(record[of_case::sum]).value_or(Mode::exact));
}

inline std::string setup_of(const Record& r) {
  return r[of_case::backend] + ", " + counted(r[of_case::ranks], "rank") + " of " +
         counted(r[of_case::threads], "thread") + (r[of_case::layout] == "left" ? ", left" : "");
}

}  // namespace miniapp::report
