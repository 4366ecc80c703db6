#pragma once
// The ways to add. A mode is a tag that names an accumulator for each precision.
//
// An accumulator is an aggregate of words V, where V is a scalar or a pack. Value-initialised it
// is empty. It has add, add_product, merge and round.

#include <type_traits>

#include "samesum/accumulators/certified.hpp"
#include "samesum/accumulators/double_word.hpp"
#include "samesum/accumulators/kahan.hpp"
#include "samesum/accumulators/naive.hpp"
#include "samesum/accumulators/plain.hpp"

namespace samesum {

/// `s += term`, in whatever order threads and ranks give. The one mode that is not reproducible.
struct Naive {
  template <Real T>
  using Accumulator = accumulators::Naive<T>;
};

struct Pairwise {
  template <Real T>
  using Accumulator = accumulators::Plain<T>;
};

struct Kahan {
  template <Real T>
  using Accumulator = accumulators::Kahan<T>;
};

/// Accumulates in twice the precision of the data.
struct Doubled {
  template <Real T>
  using Accumulator = std::conditional_t<std::is_same_v<T, float>, accumulators::Plain<double>,
                                         accumulators::DoubleWord<double>>;
};

/// The true result, rounded once to nearest even.
struct Exact {
  template <Real T>
  using Accumulator =
      std::conditional_t<std::is_same_v<T, float>, accumulators::CertifiedFloats<double>,
                         accumulators::Certified<double>>;
};

inline constexpr Naive naive;
inline constexpr Pairwise pairwise;
inline constexpr Kahan kahan;
inline constexpr Doubled doubled;
inline constexpr Exact exact;

template <class M>
concept SumMode = requires {
  typename M::template Accumulator<double>;
};

template <SumMode Mode>
inline constexpr bool is_reproducible = !std::is_same_v<Mode, Naive>;

template <SumMode Mode, Real T>
using AccumulatorOf = typename Mode::template Accumulator<T>;

namespace detail {

/// Arithmetic on a finished sum can make a zero or a NaN of either sign; this leaves one of each.
template <SumMode Mode, class V>
SAMESUM_INLINE V canonical(V x) {
  if constexpr (is_reproducible<Mode>) {
    return x == x ? opaque(x) + Scalar<V>{0} : broadcast<V>(not_a_number<Scalar<V>>);
  } else {
    return x;
  }
}

}  // namespace detail
}  // namespace samesum
