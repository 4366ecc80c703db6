#include "miniapp/report/table.hpp"

#include <algorithm>
#include <set>

#include "miniapp/report/units.hpp"

namespace miniapp::report {
namespace {

template <class Test>
bool any_case(const Deck& deck, const Test& test) {
  return std::any_of(deck.cases.begin(), deck.cases.end(), test);
}

auto formatted(const Optional<double>& field, std::string (*format)(double) = number_text) {
  return [=](const Record& r) { return format(r.or_nan(field)); };
}

std::string remark_cell(const Record& r) {
  std::string text = r[of_case::reproducible] != 0 ? "yes" : "no";
  if (r[of_case::overflowed] > 0) text += "  overflowed";
  return r.broke_bound() ? text + "  BROKE ITS BOUND" : text;
}

std::string ratio_cell(const Record& r) {
  return r.has(of_case::ratio)
             ? fmt::format("{:.3f} [{:.3f}, {:.3f}]", r.or_nan(of_case::ratio),
                           r.or_nan(of_case::ratio_low), r.or_nan(of_case::ratio_high))
             : "";
}

}  // namespace

Table::Table(const Deck& deck) {
  add_setting_columns(deck);
  add_result_columns(deck);
  groups_rows_ =
      !deck.experiment && deck.cases.size() > 1 && deck.cases[0].problem == deck.cases[1].problem;
}

/// What all cases share goes in the title, and what varies gets a column.
void Table::add_setting_columns(const Deck& deck) {
  const auto add = [&](const char* heading, const AnyField& field, const std::string& before,
                       const auto& text_of, bool always = false) {
    std::set<std::string> texts;
    std::size_t width = 0;
    for (const Case& task : deck.cases)
      width = std::max(width, texts.insert(text_of(task)).first->size());
    if (texts.size() > 1 || always) {
      columns_.push_back({heading, width, false, [=](const Record& r) { return r.text(field); }});
    } else if (!before.empty()) {
      title_ += (title_.empty() ? "" : before) + *texts.begin();
    }
  };
  const bool any_matrices =
      any_case(deck, [](const Case& c) { return has_matrices(c.problem->kernel); });
  const bool any_m = any_case(deck, [](const Case& c) { return writes_array(c.problem->kernel); });
  const bool any_k = any_case(deck, [](const Case& c) { return c.problem->info().takes("k"); });
  add("kernel", of_case::kernel, " ", [](const Case& c) { return name_of(c.problem->kernel); });
  add("data", of_case::data, ": ", [](const Case& c) { return c.problem->data(); });
  add("seed", of_case::seed, "", [](const Case& c) { return std::to_string(c.problem->seed); });
  add(
      any_k   ? "m x n x k"
      : any_m ? "m x n"
              : "n",
      of_case::sizes, "", [](const Case& c) { return c.problem->sizes(); }, true);
  add("precision", of_case::precision, ", ",
      [](const Case& c) { return name_of(c.problem->precision); });
  add("backend", of_case::backend, ", on ", [](const Case& c) { return name_of(c.backend); });
  add("layout", of_case::layout, any_matrices ? ", layout " : "",
      [](const Case& c) { return name_of(c.layout); });
  add(
      "sum", of_case::sum, "", [](const Case& c) { return name_of(c.mode); }, true);
}

void Table::add_result_columns(const Deck& deck) {
  const auto any_problem = [&](const auto& test) {
    return any_case(deck, [&](const Case& c) { return test(*c.problem); });
  };
  const bool any_arrays = any_problem([](const Problem& p) { return !p.result_shape().empty(); });
  if (any_problem([](const Problem& p) { return p.result_shape().empty(); })) {
    columns_.push_back(
        {"result",
         any_problem([](const Problem& p) { return p.precision == Precision::f64; }) ? 23U : 14U,
         false, value_text});
  }
  if (any_case(deck, [](const Case& c) { return c.verify; })) {
    columns_.push_back({"rel. error", 10, true, formatted(of_case::relative_error)});
    legend_ +=
        "rel. error: rounding error over the size of the exact result. One rounding is up to 6e-08 "
        "in f32, and 1.1e-16 in f64.\n";
    if (!any_arrays) {
      columns_.push_back({"ulps", 8, true, formatted(of_case::max_ulps)});
      legend_ += "ulps: the same error, in units of the exact result's last place.\n";
    } else if (!deck.experiment) {
      columns_.push_back({"of bound", 9, true, formatted(of_case::max_bound_share, percent_text)});
      columns_.push_back({"most ulps", 9, true, formatted(of_case::max_ulps)});
      columns_.push_back({"at", 12, false, [](const Record& r) {
                            return r.or_nan(of_case::max_ulps) > 0 ? r.text(of_case::worst_at) : "";
                          }});
      legend_ +=
          "of bound: the most that any output uses of the mode's error bound. Up to 100% is "
          "healthy.\n"
          "most ulps, at: one output's error in units of its last place, and its index from 0. "
          "Many are normal where terms cancel.\n";
    }
    if (any_problem([](const Problem& p) { return !p.integral; }) && !deck.experiment)
      columns_.push_back({"condition", 9, true, formatted(of_case::condition)});
  }
  if (any_problem([](const Problem& p) { return p.integral && p.integral->true_value; })) {
    columns_.push_back({"total error", 11, true, formatted(of_case::total_error)});
    legend_ +=
        "total error: the result minus `integral`, so rounding plus the midpoint rule's own "
        "error.\n";
  }
  columns_.push_back({"time", 8, true, [](const Record& r) { return seconds_text(r.median()); }});
  columns_.push_back({"rate", 14, true, rate_text});
  const auto counts_fallbacks = [](const Case& c) {
    return c.mode == Mode::exact && has_products(c.problem->kernel) &&
           writes_array(c.problem->kernel);
  };
  if (any_case(deck, counts_fallbacks)) {
    columns_.push_back({"fell back", 9, true, [](const Record& r) {
                          return r[of_case::sum] == "exact"
                                     ? percent_text(r.or_nan(of_case::fallback_share))
                                     : "";
                        }});
  }
  if (deck.experiment) {
    columns_.push_back({"time / normal's", 20, false, ratio_cell});
    columns_.push_back(
        {"finding", 24, false, [](const Record& r) { return r.text(of_case::finding); }});
    legend_ +=
        "time / normal's: the median over rounds. With 95% confidence, all of a comparison's "
        "intervals hold.\n"
        "inconclusive: this interval, or the control's, is too wide to tell. Use more rounds, "
        "longer visits or a quieter machine.\n";
  }
  columns_.push_back({"digest", 16, false, [](const Record& r) { return r[of_case::digest]; }});
  columns_.push_back({"reproducible", 0, false, remark_cell});
}

template <class Cell>
std::string Table::line(const Cell& cell) const {
  std::string text;
  for (const Column& column : columns_) {
    const std::size_t width = std::max(column.width, column.heading.size());
    text += column.is_number ? fmt::format("{:>{}}  ", cell(column), width)
                             : fmt::format("{:<{}}  ", cell(column), width);
  }
  return text.substr(0, text.find_last_not_of(' ') + 1) + "\n";
}

std::string Table::row(const Record& record) {
  std::string text;
  const std::string problem = record[of_case::problem] + record.text(of_case::seed);
  if (last_problem_.empty()) {
    text = "\n" + title_ + "\n" + line([](const Column& column) { return column.heading; });
  } else if (groups_rows_ && problem != last_problem_) {
    text = "\n";
  }
  last_problem_ = problem;
  broken_ += record.broke_bound() ? 1 : 0;
  missing_sensors_[record[of_case::backend]] = record.text(of_case::missing_sensors);
  return text + line([&](const Column& column) { return column.cell(record); });
}

std::string Table::legend() const {
  std::string text = "\n" + legend_;
  for (const auto& [backend, missing] : missing_sensors_) {
    if (missing.empty()) continue;
    text += "This machine does not report " + missing +
            (missing_sensors_.size() > 1 ? " for " + backend : "") +
            ", so they were not recorded.\n";
  }
  if (broken_ > 0)
    text +=
        counted(broken_, "case") +
        " broke the mode's error bound. That is a fault in the build, a library or the hardware.\n";
  return text;
}

}  // namespace miniapp::report
