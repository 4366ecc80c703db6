#pragma once
// The midpoint rule as terms of a reduction.

#include <array>
#include <limits>
#include <stdexcept>

#include "samesum/detail/terms.hpp"
#include "samesum/order.hpp"

namespace samesum::detail {

/// An integrand that replaces an array of `F::packs` packs of points by its values there.
template <class F>
concept PackIntegrand = requires {
  F::packs;
};

template <Real T, class F>
class Midpoints {
 public:
  static constexpr int packs = [] {
    if constexpr (PackIntegrand<F>) {
      return F::packs;
    } else {
      return 1;
    }
  }();
  static constexpr int batch = packs * pack_width<T>;

  Midpoints(const F& f, T a, T b, Index n)
      : f_(f), a_(a), length_(b - a), n_(static_cast<T>(n)), step_(length_ / n_) {}

  SAMESUM_INLINE T operator()(Index i) const {
    const T middle = static_cast<T>(2 * static_cast<std::uint64_t>(i) + 1) * T{0.5};
    return f_(detail::fma(middle, step_, a_));
  }

  /// The same as one call for each term of the batch at `row + lane`.
  SAMESUM_HOST_INLINE void evaluate(Index row, int lane, T* values) const {
    using V = Pack<T>;
    // While T holds `row` exactly, adding an offset rounds i + 1/2 once. Past that, the whole
    // row rounds as row + 1 does, and the offsets are too small to move it. A branch here
    // would keep the conversion inside the loop over lanes.
    constexpr Index exact_rows = Index{lanes} << std::numeric_limits<T>::digits;
    const T start = static_cast<T>(row + static_cast<Index>(row >= exact_rows));
    V x[packs];
    SAMESUM_UNROLL
    for (int p = 0; p < packs; ++p) {
      const V middle = start + load<V>(offsets.data() + lane + p * width<V>);
      x[p] = detail::fma(middle, broadcast<V>(step_), broadcast<V>(a_));
    }
    if constexpr (PackIntegrand<F>) {
      f_.apply(x);
    } else {
      x[0] = generate<V>([&](int i) -> T { return f_(detail::lane(x[0], i)); });
    }
    SAMESUM_UNROLL
    for (int p = 0; p < packs; ++p) store(values + p * width<V>, x[p]);
  }

  [[nodiscard]] T integral(T sum) const { return multiply(sum, length_) / n_; }

 private:
  static constexpr int lanes = order::reduce_lanes<T>;
  static constexpr auto offsets = [] {
    std::array<T, lanes> halves{};
    for (std::size_t i = 0; i < halves.size(); ++i) halves[i] = static_cast<T>(i) + T{0.5};
    return halves;
  }();

  F f_;
  T a_;
  T length_;
  T n_;
  T step_;
};

inline void require_points(Index n) {
  if (n < 1) throw std::invalid_argument("samesum::integrate: n must be at least 1");
}

}  // namespace samesum::detail
