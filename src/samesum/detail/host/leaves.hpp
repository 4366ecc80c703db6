#pragma once
// What matvec's inner loops share: how they cut a row into leaves, and how they start one.

#include "samesum/accumulators/bounded.hpp"
#include "samesum/detail/lanes.hpp"
#include "samesum/order.hpp"

namespace samesum::detail {

/// The lanes of a row of matvec, where packs run down the columns. A certified sum may take
/// neighbouring terms as one leaf, which needs fewer merges.
template <class Acc, Real T>
inline constexpr int column_lanes = accumulators::is_certified<Acc> ? 1 : order::matvec_lanes<T>;

/// How an empty leaf takes its first product. With no sum to absorb it, only the product's own
/// rounding is left to correct.
struct FirstOfEmpty {
  template <class Acc, class V>
  SAMESUM_HOST_INLINE void operator()(Acc& acc, V a, V b) const {
    if constexpr (requires { acc.error; }) {
      acc.sum = multiply(a, b);
      acc.error = detail::fma(a, b, -acc.sum);
    } else {
      acc.add_product(a, b);
    }
  }
};

struct AddProduct {
  template <class Acc, class V>
  SAMESUM_HOST_INLINE void operator()(Acc& acc, V a, V b) const {
    acc.add_product(a, b);
  }
};

/// Terms are in L1 after one pass over a leaf. If that pass measures them, the next can start from
/// an anchor, and the two take a third fewer operations.
template <class Acc>
inline constexpr bool takes_two_passes = std::is_same_v<Acc, accumulators::Certified<Word<Acc>>>;

/// Sets N leaves to what add(leaves, first) adds, where `first` is the way to add a first product.
template <class Acc, int N, class Add>
SAMESUM_HOST_INLINE void sum_leaves(Acc (&leaves)[N], const Add& add) {
  using V = Word<Acc>;
  if constexpr (takes_two_passes<Acc>) {
    accumulators::Magnitude<V> sizes[N];
    sum_leaves(sizes, add);
    const auto bounds = [&](int i) SAMESUM_INLINE_LAMBDA {
      return accumulators::Bounded<double, V>(sizes[i].scaled, broadcast<V>(1 / sizes[i].scale));
    };
    accumulators::Kahan<V> runs[N];
    unrolled<N>([&](int i) SAMESUM_INLINE_LAMBDA { runs[i] = bounds(i).start(); });
    add(runs, AddProduct{});
    unrolled<N>([&](int i) SAMESUM_INLINE_LAMBDA {
      leaves[i] = bounds(i).finish(runs[i], order::leaf_terms);
    });
  } else {
    unrolled<N>([&](int i) SAMESUM_INLINE_LAMBDA { leaves[i] = Acc{}; });
    add(leaves, FirstOfEmpty{});
  }
}

}  // namespace samesum::detail
