#pragma once
// Fields of rank 3 as test data, and the library's calls on them.

#include <optional>

#include "samesum/exact_accumulator.hpp"
#include "support/library.hpp"

namespace test::library {

template <class T>
struct FieldData {
  Triple extents;
  // In row-major order. The last two may be empty.
  std::vector<T> values;
  std::vector<T> weights{};
  std::vector<int> mask{};
  /// Of the values, the weights, the mask and any output.
  std::array<Layout, 4> layouts{};
  /// Around the values and the weights, in elements that hold NaN.
  Index gap = 1;
  Index padding = 0;
  bool has_bool_mask = false;

  /// With NaN wherever the mask is zero.
  static FieldData random(Random& random, Triple extents, bool has_weights, bool has_mask) {
    const Index size = extents[0] * extents[1] * extents[2];
    FieldData field{extents, random_values<T>(random, size, -6, 6),
                    random_values<T>(random, has_weights ? size : 0)};
    for (std::size_t i = 0; i < field.values.size() && has_mask; ++i) {
      field.mask.push_back(between(random, 0, 2) == 0 ? 0 : 256);
      if (field.mask[i] == 0) field.values[i] = std::numeric_limits<T>::quiet_NaN();
      if (field.mask[i] == 0 && has_weights) field.weights[i] = field.values[i];
    }
    for (Layout& layout : field.layouts)
      layout = between(random, 0, 1) == 0 ? Layout::right : Layout::left;
    field.gap = between(random, 0, 3) == 0 ? 2 : 1;
    field.padding = between(random, 0, 1) * 3;
    field.has_bool_mask = between(random, 0, 1) == 0;
    return field;
  }

  /// `count` terms, `step` apart in row-major order.
  [[nodiscard]] Terms<T> terms(Index first, Index count, Index step = 1) const {
    Terms<T> some;
    for (Index t = 0; t < count; ++t) {
      const auto i = static_cast<std::size_t>(first + t * step);
      const bool is_present = mask.empty() || mask[i] != 0;
      some.a.push_back(is_present ? values[i] : 0);
      if (!weights.empty()) some.b.push_back(is_present ? weights[i] : 0);
    }
    return some;
  }
  [[nodiscard]] Terms<T> terms() const { return terms(0, std::ssize(values)); }

  /// Those of each sum along an axis, in row-major order of the other two.
  [[nodiscard]] std::vector<Terms<T>> lines(int axis) const {
    const Triple steps{extents[1] * extents[2], extents[2], 1};
    const std::size_t outer = axis == 0 ? 1 : 0;
    const std::size_t inner = axis == 2 ? 1 : 2;
    std::vector<Terms<T>> all;
    for (Index i = 0; i < extents[outer]; ++i) {
      for (Index j = 0; j < extents[inner]; ++j)
        all.push_back(terms(i * steps[outer] + j * steps[inner], extents[axis], steps[axis]));
    }
    return all;
  }
};

template <class T>
struct Fields {
  using Accumulators = std::vector<samesum::ExactAccumulator<T>>;

  static T sum(Target target, Mode mode, const FieldData<T>& field);
  static T norm(Target target, Mode mode, const FieldData<T>& field);
  static std::vector<T> sum_along(Target target, Mode mode, const FieldData<T>& field, int axis);
  /// Without an axis, there is one accumulator for the whole field.
  static void accumulate(Target target, const FieldData<T>& field, std::optional<int> axis,
                         Accumulators& totals);
  /// On the target's ranks, with a Partition for `count` terms: the field's sum, and that of its
  /// values alone times themselves.
  static std::array<T, 2> two_sums(Target target, Mode mode, const FieldData<T>& field,
                                   Index count);
};

}  // namespace test::library
