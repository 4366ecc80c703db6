#pragma once
// Reductions of a caller's functor, in one process or among peers.

#include "samesum/host/functor.hpp"
#include "samesum/kokkos/spaces.hpp"

#if defined(KOKKOS_ENABLE_CUDA) || defined(KOKKOS_ENABLE_HIP)
#include "samesum/device/reduce.hpp"
#endif

namespace samesum::detail {

template <class Space, class Functor, SumMode M>
class DeviceFunctor;

inline namespace SAMESUM_TARGET {

/// Calls use(driver, terms) with the functor compiled for the space's engine.
template <class Space, class Functor, SumMode M, class Use>
auto with_functor(const char* function, const Space& space, const Functor& functor, M mode,
                  const Use& use) {
  using T = ValueOf<Functor>;
  static_assert(Real<T>, "a term must be float, double or a samesum::Product of them");
  const auto engine = engine_for<T>(space);
  const auto run = [&](const ComputedTerms<T>& computed) {
    return use(Driver<T>{function, *engine, mode},
               Terms<T>{.factors = factors_of<Functor>, .computed = &computed});
  };
  if constexpr (SpaceTraits<Space>::uses_teams) {
    using Execution = typename SpaceTraits<Space>::Execution;
    return run(DeviceFunctor<Execution, Functor, M>(TeamsOf<Space>{space}, functor, mode));
  } else {
    return run(HostFunctor<Functor>(functor));
  }
}

template <class Space, class Functor, SumMode M>
auto reduce_functor(const char* function, const Group& group, const Space& space, Index n,
                    const Functor& functor, M mode) {
  return with_functor(function, space, functor, mode, [&](const auto& driver, const auto& terms) {
    return driver.reduce(group, {terms, {0, n}});
  });
}

template <class Space, class F, Real T, SumMode M>
T integrate_functor(const char* function, const Peers& peers, const Space& space, const F& f, T a,
                    T b, Index n, M mode) {
  const Midpoints<T, F> points{Driver<T>::midpoint_rule(a, b, n), f};
  return with_functor(function, space, points, mode, [&](const auto& driver, const auto& terms) {
    return driver.integrate(peers, points.rule, terms);
  });
}

}  // namespace SAMESUM_TARGET
}  // namespace samesum::detail
