#pragma once
// Sums over arrays of any rank, with weights and a mask, in one process. Each call takes a View or
// a Field, and waits for its result. The ordered modes add in row-major order of the indices,
// whatever the layout.

#include <span>

#include "samesum/exact_accumulator.hpp"
#include "samesum/kokkos/views.hpp"

namespace samesum {

/// The values of a View, such as the subview inside a halo, which must outlive this.
template <Real T, class Memory>
class Field {
 public:
  using Value = T;

  template <detail::IsView X>
  explicit Field(const X& values) : operand_(values.data(), detail::StridesOf(values)) {}

  // Weights and masks have the values' rank. An axis of extent 1 serves every index.

  /// Each term becomes the true product of a value and its weight.
  template <detail::IsView W>
  [[nodiscard]] Field weighted(const W& weights) const {
    static_assert(std::is_same_v<detail::ElementOf<W>, T>,
                  "weights must have the values' precision");
    static_assert(std::is_same_v<typename W::memory_space, Memory>,
                  "weights must lie with the values");
    Field field = *this;
    field.operand_.set_weights(weights.data(), detail::StridesOf(weights));
    return field;
  }

  /// A term is zero where the mask is, even if its value or weight is NaN.
  template <detail::IsView M>
  [[nodiscard]] Field masked(const M& mask) const {
    static_assert(std::is_integral_v<detail::ElementOf<M>>, "a mask must hold bool or integers");
    static_assert(std::is_same_v<typename M::memory_space, Memory>,
                  "a mask must lie with the values");
    Field field = *this;
    field.operand_.set_mask(mask.data(), sizeof(detail::ElementOf<M>), detail::StridesOf(mask));
    return field;
  }

  /// For the library's calls.
  template <class Space>
  [[nodiscard]] detail::FieldOperand<T> operand_on(const Space& /*space*/,
                                                   bool as_norm = false) const {
    detail::require_reach<Space, Memory>();
    detail::FieldOperand<T> operand = operand_;
    if (as_norm) operand.make_norm();
    return operand;
  }

 private:
  detail::FieldOperand<T> operand_;
};

template <detail::IsView X>
Field(const X&) -> Field<detail::ElementOf<X>, typename X::memory_space>;

namespace detail {

// nvcc hands the host compiler a wrong type for decltype(Field(x)).
template <class X>
struct FieldTraits {};
template <IsView X>
struct FieldTraits<X> {
  using Type = Field<ElementOf<X>, typename X::memory_space>;
  using Value = ElementOf<X>;
};
template <Real T, class Memory>
struct FieldTraits<Field<T, Memory>> {
  using Type = Field<T, Memory>;
  using Value = T;
};

template <class X>
using FieldOf = typename FieldTraits<X>::Type;
template <class X>
using FieldValue = typename FieldTraits<X>::Value;

inline namespace SAMESUM_TARGET {

template <class Space, class X, class T = FieldValue<X>>
T sum_field(const char* function, const Group& group, const Space& space, const X& x, Mode mode,
            bool as_norm) {
  const auto engine = engine_for<T>(space);
  const Driver<T> driver{function, *engine, mode};
  if constexpr (IsVector<X>) {
    const Matrices<const T> v = as_vector<T, Space>(x);
    const Terms<T> terms{as_norm ? 2 : 1, {v.data, v.data}, {v.row_stride, v.row_stride}};
    return driver.reduce(group, {terms, {0, v.rows}, as_norm});
  } else {
    FieldOperand<T> operand = FieldOf<X>(x).operand_on(space, as_norm);
    T result = 0;
    driver.sum_fields(group, {&operand, 1}, {&result, 1});
    return result;
  }
}

/// An axis that does not exist becomes one that the driver refuses.
constexpr AxisSet only_axis(int axis) {
  return AxisSet{1} << (axis >= 0 && axis < most_axes ? axis : most_axes);
}

}  // namespace SAMESUM_TARGET
}  // namespace detail

inline namespace SAMESUM_TARGET {

template <class Space, class X, class T = detail::FieldValue<X>>
T sum(const Space& space, const X& x, Mode mode = exact) {
  return detail::sum_field("samesum::sum", {}, space, x, mode, false);
}

/// The Euclidean norm. In `exact` it is the true one, rounded once. No reproducible mode overflows
/// or underflows unless the norm itself does.
template <class Space, class X, class T = detail::FieldValue<X>>
T norm(const Space& space, const X& x, Mode mode = exact) {
  return detail::sum_field("samesum::norm", {}, space, x, mode, true);
}

/// Sets `sums`, which has the other axes, to the sums along one axis. They have the order of a row
/// of matvec.
template <class Space, class X, detail::IsView Y, class T = detail::FieldValue<X>>
void sum_along(const Space& space, const X& x, int axis, const Y& sums, Mode mode = exact) {
  static_assert(std::is_same_v<typename Y::value_type, T>,
                "the sums must be writable, and have the values' precision");
  detail::require_reach<Space, typename Y::memory_space>();
  detail::Driver<T>{"samesum::sum_along", *detail::engine_for<T>(space), mode}.sum_along(
      detail::FieldOf<X>(x).operand_on(space), detail::only_axis(axis), sums.data(),
      detail::StridesOf(sums));
}

/// Adds every term to an accumulator on the host, with no rounding, for mpi::allreduce.
template <class Space, class X, class T = detail::FieldValue<X>>
void accumulate(const Space& space, const X& x, ExactAccumulator<T>& total) {
  const detail::FieldOperand<T> operand = detail::FieldOf<X>(x).operand_on(space);
  detail::Driver<T>{"samesum::accumulate", *detail::engine_for<T>(space), exact}.accumulate(
      operand, operand.every_axis(), {&total, 1});
}

/// The same for the sums along one axis. The accumulators are in row-major order of the others.
template <class Space, class X, class T = detail::FieldValue<X>>
void accumulate_along(const Space& space, const X& x, int axis,
                      std::span<ExactAccumulator<detail::FieldValue<X>>> totals) {
  detail::Driver<T>{"samesum::accumulate_along", *detail::engine_for<T>(space), exact}.accumulate(
      detail::FieldOf<X>(x).operand_on(space), detail::only_axis(axis), totals);
}

}  // namespace SAMESUM_TARGET
}  // namespace samesum
