#include "miniapp/compare/differences.hpp"

#include <fmt/format.h>

#include "miniapp/model/record.hpp"

namespace miniapp::compare {

Differences::Differences(Shape shape, Precision of_a, Precision of_b)
    : shape_(std::move(shape)),
      of_a_(of_a),
      of_b_(of_b),
      format_(judge::Format::of(of_a == Precision::f32 ? of_a : of_b)) {}

void Differences::add(Index index, double a, double b) {
  constexpr Index most_listed = 5;
  if (++count_ <= most_listed) first_.push_back({index, a, b});
  const double apart = distance(a, b);
  most_ulps_ =
      std::max(most_ulps_,
               std::isinf(apart) ? apart : apart / format_.ulp(std::max(std::abs(a), std::abs(b))));
  if (apart <= worst_distance_) return;
  worst_distance_ = apart;
  worst_ = {index, a, b};
}

std::string Differences::summary() const {
  return fmt::format("{} of {}, up to {:.3g} ulps apart", count_,
                     counted(size_of(shape_), "element"), most_ulps_);
}

std::string Differences::line(const Element& element, std::string_view remark) const {
  const std::string at = coordinates_text(coordinates_of(element.index, shape_));
  return fmt::format("    {}{} and {}{}\n", at.empty() ? "" : "at " + at + ", counting from 0: ",
                     shortest(element.a, of_a_ == Precision::f32),
                     shortest(element.b, of_b_ == Precision::f32), remark);
}

std::string Differences::listing() const {
  std::string text;
  for (const Element& element : first_) text += line(element, "");
  if (count_ > 0 && worst_.index > first_.back().index) text += line(worst_, ", which differ most");
  return text;
}

}  // namespace miniapp::compare
