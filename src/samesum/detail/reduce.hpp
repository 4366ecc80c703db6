#pragma once
// What the single-process and MPI reductions share.

#include <string>

#include "samesum/detail/engine.hpp"
#include "samesum/detail/host/reduce.hpp"
#include "samesum/detail/team/reduce.hpp"
#include "samesum/modes.hpp"

namespace samesum::detail {

/// Sums that stay in one process.
struct Alone {
  template <class Acc, class Engine, class Terms>
  [[nodiscard]] Acc ordered(const Engine& engine, const Terms& terms, Range range) const {
    return sum_chunks<Acc>(engine, terms, range, 0, true).total();
  }
  template <class Partial>
  void combine(Partial& /*partial*/) const {}
};

/// `peers` joins this process's terms with any others': see Alone.
template <SumMode Mode, class Peers, class Engine, class Terms>
ValueOf<Terms> reduce_terms(const Peers& peers, const Engine& engine, const Terms& terms,
                            Range range) {
  using T = ValueOf<Terms>;
  static_assert(Real<T>, "a term must be float, double or a samesum::Product of them");
  if constexpr (is_reproducible<Mode>) {
    const T sum = rounded<T>(peers.template ordered<AccumulatorOf<Mode, T>>(engine, terms, range));
    if (all_finite(sum)) return sum;
    accumulators::LongAccumulator total = sum_exactly(engine, terms, range);
    peers.combine(total);
    return total.take<T>();
  } else {
    T sum = sum_naively(engine, terms, range);
    peers.combine(sum);
    return sum;
  }
}

/// Calls use(terms) with the elements of one vector, or the products of two.
template <class Space, class Use, class... Views>
auto with_terms(const Use& use, const Views&... views) {
  require_operands<Space, Views...>();
  static_assert(((rank_of<Views> == 1) && ...), "sum and dot take views of rank 1");
  using T = std::common_type_t<ElementOf<Views>...>;
  const Arrays<T, sizeof...(Views)> start{{views.data()...}};
  if constexpr ((std::is_same_v<typename Views::array_layout, Kokkos::LayoutStride> || ...)) {
    if (((views.stride(0) != 1) || ...)) {
      return use(
          StridedArrays<T, sizeof...(Views)>{start, {static_cast<Index>(views.stride(0))...}});
    }
  }
  return use(start);
}

/// Why x and y have no dot product, or nothing.
template <class X, class Y>
std::string length_mismatch(const X& x, const Y& y) {
  if (x.extent(0) == y.extent(0)) return {};
  return "samesum::dot: x has " + std::to_string(x.extent(0)) + " elements and y has " +
         std::to_string(y.extent(0));
}

}  // namespace samesum::detail
