#include "miniapp/compare/pair.hpp"

#include <fmt/format.h>

#include "miniapp/compare/differences.hpp"

namespace miniapp::compare {
namespace {

/// A bound that allows results to differ by this share of their size vouches for no digit.
constexpr double no_common_digit = 0.1;

constexpr const char* without_bound =
    "not checked: the bits differ, as they may, and without `verify` there is no bound";
constexpr const char* with_wide_bounds =
    "not checked: they are far apart, but their bounds are too wide to show a fault";

bool is_baseline(const Record& record) { return record[of_case::reproducible] == 0; }

std::string note_changed_file(const Side& side, const char* name) {
  return side.file.is_intact(side.record)
             ? ""
             : fmt::format(
                   "    {}'s result does not have its digest, so that file was changed or "
                   "damaged after its run\n",
                   name);
}

Outcome compare_values(const Side& a, const Side& b, const h5::StoredArray& of_a,
                       const h5::StoredArray& of_b) {
  const Shape& shape = of_a.shape();
  if (shape != of_b.shape())
    return {Agreement::differs,
            "DIFFERENT shapes: " + to_string(shape) + " and " + to_string(of_b.shape())};
  const bool may_differ = is_baseline(a.record);
  const auto bounds_of_a = a.file.array(a.record, "result_bound");
  const auto bounds_of_b = b.file.array(b.record, "result_bound");
  const bool has_bounds = bounds_of_a && bounds_of_b;

  Differences all(shape, of_a.precision(), of_b.precision());
  Differences beyond = all;
  double largest_value = 0;
  h5::for_each_slab(shape, [&](const Box& box, Index first) {
    const std::vector<double> x = of_a.read(box);
    const std::vector<double> y = of_b.read(box);
    const std::vector<double> x_bounds =
        has_bounds ? bounds_of_a->read(box) : std::vector<double>();
    const std::vector<double> y_bounds =
        has_bounds ? bounds_of_b->read(box) : std::vector<double>();
    for (std::size_t i = 0; i < x.size(); ++i) {
      if (std::isfinite(x[i])) largest_value = std::max(largest_value, std::abs(x[i]));
      if (same_bits(x[i], y[i]) || (may_differ && std::isnan(x[i]) && std::isnan(y[i]))) continue;
      const Index index = first + static_cast<Index>(i);
      all.add(index, x[i], y[i]);
      if (!may_differ || (has_bounds && !(distance(x[i], y[i]) <= x_bounds[i] + y_bounds[i])))
        beyond.add(index, x[i], y[i]);
    }
  });
  if (all.count() == 0) return {Agreement::same_bits, "same bits"};
  if (beyond.count() > 0) {
    return {Agreement::differs, "DIFFERENT in " + beyond.summary(),
            beyond.listing() + note_changed_file(a, "A") + note_changed_file(b, "B")};
  }
  if (!has_bounds) return {Agreement::unchecked, without_bound, all.listing()};
  if (all.largest() > no_common_digit * largest_value)
    return {Agreement::unchecked, with_wide_bounds, all.listing()};
  return {Agreement::within_bounds,
          fmt::format("within bounds, up to {:.3g} ulps apart", all.most_ulps())};
}

Outcome compare_digests(const Record& a, const Record& b) {
  if (a[of_case::digest] == b[of_case::digest]) return {Agreement::same_bits, "same digest"};
  const std::string values = a.has(of_case::value) && b.has(of_case::value)
                                 ? "    " + value_text(a) + " and " + value_text(b) + "\n"
                                 : "";
  if (!is_baseline(a)) {
    return {Agreement::differs,
            "DIFFERENT digests: " + a[of_case::digest] + " and " + b[of_case::digest], values};
  }
  if (!a.has(of_case::relative_error) || !b.has(of_case::relative_error))
    return {Agreement::unchecked, without_bound, values};
  if (!(a.or_nan(of_case::relative_error) + b.or_nan(of_case::relative_error) <= no_common_digit))
    return {Agreement::unchecked, with_wide_bounds, values};
  return {Agreement::within_bounds, "each within its bound of the same exact result"};
}

}  // namespace

Outcome compare_pair(const Side& a, const Side& b) {
  const auto of_a = a.file.array(a.record, "result");
  const auto of_b = b.file.array(b.record, "result");
  Outcome outcome =
      of_a && of_b ? compare_values(a, b, *of_a, *of_b) : compare_digests(a.record, b.record);
  if (outcome.agreement == Agreement::differs) return outcome;
  if (a.record.has(of_case::exact_digest) && b.record.has(of_case::exact_digest) &&
      a.record.text(of_case::exact_digest) != b.record.text(of_case::exact_digest))
    return {Agreement::differs, "DIFFERENT exact results"};
  if (a.record.broke_bound() || b.record.broke_bound())
    return {Agreement::differs, "DIFFERENT from the exact result by more than its bound"};
  return outcome;
}

}  // namespace miniapp::compare
