#include <algorithm>

#include <fmt/format.h>

#include "miniapp/arrays/load.hpp"
#include "miniapp/compare/differences.hpp"
#include "miniapp/compare/kinds.hpp"
#include "miniapp/judge/evidence.hpp"
#include "miniapp/judge/layout.hpp"
#include "miniapp/model/errors.hpp"
#include "miniapp/model/record.hpp"

namespace miniapp::compare {
namespace {

/// What rounding to f64 takes from each value of a wider array, such as one of 64-bit integers.
class Remainders final : public Array {
 public:
  explicit Remainders(const Array& wide) : wide_(wide) {
    label = wide.label;
    shape = wide.shape;
    column_major = wide.column_major;
  }

  void read(const Box& box, void* values) const override {
    std::vector<long double> whole(static_cast<std::size_t>(size_of(box.count)));
    wide_.read(box, whole.data());
    std::ranges::transform(whole, static_cast<double*>(values), [](long double x) {
      return std::isfinite(x) ? static_cast<double>(x - static_cast<double>(x)) : 0;
    });
  }

 private:
  const Array& wide_;
};

/// Small integers are held as floats too, but have no rounding to speak of.
Precision precision_of(const Array& array) {
  return array.holder == Holder::as_float && array.digits > 0 ? Precision::f32 : Precision::f64;
}

/// The elements of an array from `first` on, in row-major order.
class Values {
 public:
  Values(const Array& array, Index first, Index count)
      : shape(judge::without_unit_axes(array.shape)),
        values(arrays::values_of(array, first, count)),
        precision(precision_of(array)) {
    if (array.holder == Holder::as_long_double)
      remainders_ = arrays::values_of(Remainders(array), first, count);
    if (array.half_units) half_units_ = arrays::values_of(*array.half_units, first, count);
  }

  double operator[](Index i) const { return values[static_cast<std::size_t>(i)]; }
  [[nodiscard]] double remainder(Index i) const { return at(remainders_, i); }
  /// How far printing may have moved the value.
  [[nodiscard]] double half_unit(Index i) const { return at(half_units_, i); }

  Shape shape;
  std::vector<double> values;
  Precision precision;

 private:
  static double at(const std::vector<double>& list, Index i) {
    return list.empty() ? 0 : list[static_cast<std::size_t>(i)];
  }

  std::vector<double> remainders_;
  std::vector<double> half_units_;
};

bool is_within_printing(const Values& a, Index i, const Values& b, Index j) {
  const double slack = a.half_unit(i) + b.half_unit(j);
  return slack > 0 && distance(a[i], b[j]) <= slack + samesum::ulp<double>(a[i]);
}

/// Text is the same as an f32 if it is that value in print, and reads back as it.
bool is_same(const Values& a, Index i, const Values& b, Index j) {
  if (same_bits(a[i], b[j])) return a.remainder(i) == b.remainder(j);
  if (std::isnan(a[i]) && std::isnan(b[j])) return true;
  return a.precision != b.precision && is_within_printing(a, i, b, j) &&
         same_bits(static_cast<float>(a[i]), static_cast<float>(b[j]));
}

/// Of the finite values that are not zero, from a sample.
double typical_size(const Values& array) {
  constexpr std::size_t samples = 1001;
  std::vector<double> sizes;
  for (std::size_t i = 0; i < array.values.size(); i += array.values.size() / samples + 1) {
    if (std::isnormal(array.values[i])) sizes.push_back(std::abs(array.values[i]));
  }
  return sizes.empty() ? 0 : median_of(sizes);
}

/// `fits(j, i)` says whether B's element j may be A's element i.
std::vector<std::string> layout_causes(const Values& a, const Values& b, const Shape& shape,
                                       const judge::layout::Fits& fits) {
  if (std::string cause = judge::layout::find_permutation(a.shape, b.shape, fits, "A");
      !cause.empty())
    return {"for B, " + cause};
  if (a.shape != b.shape) return {};
  const auto is_bad = [&](Index i) { return !fits(i, i); };
  std::vector<std::string> causes;
  std::string wrong_part;
  for (const auto& [side, array] : {std::pair{"for B, ", &b}, std::pair{"for A, ", &a}}) {
    const judge::layout::Mismatches mismatches{shape, array->values, is_bad};
    // Where they part does not show which of them is at fault, unless one holds nothing there.
    const std::string part = judge::layout::find_unwritten_part(mismatches);
    if (part.find("never written") != std::string::npos) {
      causes.push_back(side + part);
    } else {
      wrong_part = part;
    }
    if (const std::string nan = shape.empty() ? "" : judge::layout::find_first_nan(mismatches);
        !nan.empty())
      causes.push_back(side + nan);
  }
  if (causes.empty() && !wrong_part.empty()) causes.push_back("for one of them, " + wrong_part);
  return causes;
}

/// For arrays with as many elements.
std::string explain(const Array& first, const Array& second) {
  constexpr Index most_in_memory = Index{1} << 27;
  const Shape& shape = first.shape;
  if (size_of(shape) > most_in_memory) return "  They are too large to look for a cause.\n";
  const Values a(first, 0, size_of(shape));
  const Values b(second, 0, size_of(shape));
  // A misplaced array may be rounded differently too, so half its digits are enough to place it.
  const double closeness =
      std::sqrt(judge::Format::of(a.precision == Precision::f32 ? a.precision : b.precision).unit);
  const double typical = std::min(typical_size(a), typical_size(b));
  const auto is_near = [&](Index j, Index i) {
    return is_same(a, i, b, j) || is_within_printing(a, i, b, j) ||
           (std::isfinite(a[i]) && distance(a[i], b[j]) <= closeness * (std::abs(a[i]) + typical));
  };
  const auto only = [&](const auto& excused) {
    for (Index i = 0; i < std::ssize(a.values); ++i) {
      if (!is_same(a, i, b, i) && !excused(i)) return false;
    }
    return true;
  };
  if (!only([&](Index i) { return is_near(i, i); })) {
    std::string text;
    for (const std::string& cause : layout_causes(a, b, shape, is_near))
      text += "  Likely cause: " + cause + ".\n";
    return text;
  }
  if (a.shape != b.shape) return "  Read in row-major order, their values are the same or close.\n";
  if (only([&](Index i) { return same_bits(a[i], b[i]); }))
    return "  They differ only in digits that f64 does not have.\n";
  if (only([&](Index i) { return a[i] == 0 && b[i] == 0; }))
    return "  They differ only in the signs of zeros.\n";
  if (only([&](Index i) { return is_within_printing(a, i, b, i); }))
    return "  They differ only beyond the printed digits. With 17 digits, or in a binary file, "
           "nothing is lost.\n";
  return "  Every difference is small. A deck with `judge` can tell whether rounding explains "
         "them.\n";
}

Differences differences_of(const Array& a, const Array& b) {
  constexpr Index slab = Index{1} << 22;
  constexpr Index most = Index{1} << 36;  // A small sparse file can claim far more.
  const Index size = size_of(a.shape);
  if (size > most) throw InputError(a.label + ": compare takes arrays of up to 2^36 elements");
  Differences differences(a.shape, precision_of(a), precision_of(b));
  for (Index first = 0; first < size; first += slab) {
    const Index count = std::min(slab, size - first);
    const Values left(a, first, count);
    const Values right(b, first, count);
    for (Index i = 0; i < count; ++i) {
      if (!is_same(left, i, right, i)) differences.add(first + i, left[i], right[i]);
    }
  }
  return differences;
}

std::string introduce(const char* side, const Array& array) {
  std::string text = fmt::format("{} is {}: {}.\n", side, array.label, to_string(array.shape));
  for (const std::string& note : array.notes) text += "Note: " + note + ".\n";
  return text;
}

}  // namespace

Comparison compare_arrays(const Array& a, const Array& b) {
  const std::string text = introduce("A", a) + introduce("B", b) + "\n";
  const auto failure = [&](const std::string& why) {
    return Comparison{false, text + "DIFFERENT " + why + "\nThe arrays differ.\n"};
  };
  const std::string shapes = "shapes: " + to_string(a.shape) + " and " + to_string(b.shape) + "\n";
  const Index size = size_of(a.shape);
  if (size != size_of(b.shape)) return failure(shapes);
  if (size == 0)
    return {false, text + "There are no values to check, which counts as a failure.\n"};
  if (judge::without_unit_axes(a.shape) != judge::without_unit_axes(b.shape))
    return failure(shapes + explain(a, b));

  const Differences differences = differences_of(a, b);
  if (differences.count() > 0)
    return failure("in " + differences.summary() + "\n" + differences.listing() + explain(a, b));
  return {true, text + fmt::format("The arrays agree: the same values in {}.\n",
                                   counted(size, "element"))};
}

}  // namespace miniapp::compare
