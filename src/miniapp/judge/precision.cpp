#include "miniapp/judge/precision.hpp"

#include <algorithm>
#include <charconv>

#include <fmt/format.h>

#include "miniapp/judge/honest.hpp"
#include "miniapp/model/record.hpp"

namespace miniapp::judge {
namespace {

/// Python and others print a float with the fewest digits that identify it, which may be further
/// from it than half a unit of the last digit that its neighbours have.
bool is_shortest_float(double x) {
  const std::string text = shortest(x, true);
  double read = 0;
  std::from_chars(text.data(), text.data() + text.size(), read);
  return read == x;
}

/// Whether every value is one of the format's, as far as its digits show.
bool could_be(const Claim& claim, int digits) {
  const Format format = Format::with_digits(digits);
  for (Index i = 0; i < claim.size(); ++i) {
    const double x = claim.value(i);
    const double nearest = rounded(x, format);
    if (!std::isfinite(x) || nearest == x) continue;
    if (claim.half_unit(i) == 0) return false;
    if (std::abs(nearest - x) <= claim.half_unit(i) + samesum::ulp<double>(x)) continue;
    if (digits != f32_digits || !is_shortest_float(x)) return false;
  }
  return true;
}

/// The chance that a program in the claim's own format gives values that all could be of a
/// narrower one. Whole numbers, round numbers and what cancellation leaves are short in any format.
double chance_of_fitting(const Claim& claim, const Evidence& evidence, int digits) {
  const Format own = Format::with_digits(claim.digits);
  const Format narrow = Format::with_digits(digits);
  const double least_bits = std::ldexp(1.0, digits / 2 - 1);
  double chance = 1;
  for (Index i = 0; i < claim.size() && chance > 0; ++i) {
    const double x = std::abs(rounded(claim.value(i), narrow));
    if (!std::isnormal(x) || x < least_bits * last_bit_of(x)) continue;
    if (i > 0 && claim.value(i) == claim.value(i - 1)) continue;
    const double spacing = std::max({2 * claim.half_unit(i), own.ulp(x), evidence.grain(),
                                     own.unit * std::abs(evidence.magnitude.value(i))});
    chance *= std::min(spacing / narrow.ulp(x), 1.0);
  }
  return chance;
}

constexpr double beyond_doubt = 1e-4;

/// Whether something besides the fit itself shows that a claim which could be f32 is f32.
bool shows_f32(const Claim& claim, Replays& replays) {
  const Evidence& evidence = replays.evidence();
  const double largest = std::max(evidence.of_a.largest, evidence.of_b.largest);
  if (evidence.problem.operands() > 0 && largest > std::numeric_limits<float>::max()) return false;
  // Counts are often multiples of a power of two, so that one of them says little.
  const bool are_counts = evidence.grain() >= 0x1p-10;
  if (chance_of_fitting(claim, evidence, f32_digits) <= (are_counts ? beyond_doubt : 1.0 / 16))
    return true;
  const int operand_digits = std::max(evidence.of_a.digits, evidence.of_b.digits);
  if (!are_counts && operand_digits > 16 && operand_digits <= f32_digits) return true;

  // The last sign is a claim that would fail, and is exactly what the loop gives in f32.
  const Inquiry wide(replays, claim);
  if (std::ranges::none_of(wide.verdicts, fails) ||
      std::ranges::none_of(claim.values, [](double x) { return std::isnormal(x); }))
    return false;
  Claim narrow = claim;
  narrow.digits = f32_digits;
  return !find_naive_loop(Inquiry(replays, narrow)).empty();
}

bool has_operand_files_of(int digits, const Problem& problem) {
  const auto has = [&](const Operand& o) { return o.array && o.array->digits == digits; };
  return has(problem.a) && (problem.operands() == 1 || has(problem.b));
}

/// The format that the claim's values show, if it is narrower than the one it has.
int inferred_digits(const Claim& claim, Replays& replays) {
  const Evidence& evidence = replays.evidence();
  if (claim.digits > f16_digits && has_operand_files_of(f16_digits, evidence.problem) &&
      could_be(claim, f16_digits) &&
      chance_of_fitting(claim, evidence, f16_digits) <= beyond_doubt) {
    return f16_digits;
  }
  const bool is_f32 = claim.digits > f32_digits && could_be(claim, f32_digits) &&
                      (evidence.problem.precision == Precision::f32 || shows_f32(claim, replays));
  return is_f32 ? f32_digits : claim.digits;
}

}  // namespace

Precision precision_to_judge(const Array& result, const Problem& problem,
                             bool deck_states_precision) {
  if (problem.precision == Precision::f64) return Precision::f64;
  const Claim claim = read_claim(result, problem);
  const bool is_f32 =
      claim.digits <= f32_digits ||
      (!claim.is_format_stated && (deck_states_precision || could_be(claim, f32_digits)));
  return is_f32 ? Precision::f32 : Precision::f64;
}

std::string infer_format(Claim& claim, Replays& replays, bool deck_states_precision) {
  const Problem& problem = replays.evidence().problem;
  if (deck_states_precision) claim.digits = std::min(claim.digits, digits_of(problem.precision));
  const int own = claim.digits;
  if (!deck_states_precision && !claim.is_format_stated) {
    claim.digits = inferred_digits(claim, replays);
    claim.may_have_f32_products = claim.digits == f64_digits && has_products(problem.kernel) &&
                                  has_operand_files_of(f32_digits, problem);
  }
  for (std::size_t i = 0; i < claim.half_units.size() && claim.digits == f32_digits; ++i) {
    const double distance = std::abs(static_cast<float>(claim.values[i]) - claim.values[i]);
    if (distance > claim.half_units[i] && is_shortest_float(claim.values[i]))
      claim.half_units[i] = distance;
  }
  if (claim.digits == own) return {};
  return fmt::format(
      "it is judged as {0}, since every value is an {0}{1}; `precision` overrides that",
      format_name(claim.digits), claim.half_units.empty() ? "" : " as far as its digits show");
}

NarrowerFormat find_narrower_format(const Inquiry& q) {
  NarrowerFormat found;
  for (const int digits : {bf16_digits, f16_digits, f32_digits}) {
    if (digits >= q.claim.digits || !could_be(q.claim, digits)) continue;
    Claim narrow = q.claim;
    narrow.digits = digits;
    const Inquiry as_narrow(q.replays, narrow);
    bool is_usual = true;
    for (Index i = 0; i < q.size() && is_usual; ++i) is_usual = as_narrow.excess(i) <= 2;
    if (!is_usual && (digits != f32_digits || find_naive_loop(as_narrow).empty())) continue;
    if (chance_of_fitting(q.claim, q.evidence, digits) <= beyond_doubt) return {digits, true};
    if (digits == f32_digits) found.digits = digits;
  }
  return found;
}

}  // namespace miniapp::judge
