#include "miniapp/deck/integrals.hpp"

#include <cmath>

#include "miniapp/formula/parser.hpp"

namespace miniapp::deck {
namespace {

Constant constant_in(const Value& value) {
  const std::string text = value.text();
  return value.within([&] { return formula::parse_constant(text); });
}

Integral read_interval(const Value& interval, bool in_f32) {
  const std::vector<Value> ends = interval.items();
  if (ends.size() != 2)
    interval.fail("expected two ends, as in [0, pi/2]; put a formula with commas in quotes");
  Integral integral{{},
                    constant_in(ends[0]),
                    constant_in(ends[1]),
                    "[" + ends[0].text() + ", " + ends[1].text() + "]",
                    {}};
  if (!std::isfinite(integral.to.f64 - integral.from.f64))
    interval.fail("its ends and its length must be finite");
  if (in_f32 && !std::isfinite(integral.to.f32 - integral.from.f32))
    interval.fail("its ends and its length must be finite in f32");
  return integral;
}

Formula read_integrand(const Value& integrand, bool in_f32) {
  const std::string text = integrand.text();
  Formula formula = integrand.within([&] { return formula::parse(text); });
  for (const Instruction& step : formula.program) {
    if (in_f32 && std::isfinite(step.constant.f64) && !std::isfinite(step.constant.f32))
      integrand.fail("a constant in it is too large for f32");
  }
  return formula;
}

}  // namespace

std::vector<std::shared_ptr<const Integral>> read_integrals(
    const Fields& fields, const std::vector<Precision>& precisions) {
  for (const char* key : {"integrand", "interval"}) {
    if (!fields.contains(key))
      fields.at("kernel").fail(std::string("integrate needs `") + key + "`");
  }
  const bool in_f32 =
      std::find(precisions.begin(), precisions.end(), Precision::f32) != precisions.end();
  Integral integral = read_interval(fields.at("interval"), in_f32);
  const auto true_values = read_sweep<std::optional<double>>(
      fields, "integral", {std::nullopt}, [](const Value& item) { return constant_in(item).f64; });
  const std::vector<Value> integrands = fields.at("integrand").sweep();
  constexpr std::size_t most_integrals = 1000;
  if (integrands.size() * true_values.size() > most_integrals)
    fields.at("integrand").fail("a deck may have at most 1000 integrals");
  std::vector<std::shared_ptr<const Integral>> integrals;
  for (const Value& integrand : integrands) {
    integral.integrand = read_integrand(integrand, in_f32);
    for (const auto& true_value : true_values) {
      integral.true_value = true_value;
      integrals.push_back(std::make_shared<const Integral>(integral));
    }
  }
  return integrals;
}

}  // namespace miniapp::deck
