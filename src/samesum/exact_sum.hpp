#pragma once
// Exact sums inside a caller's own Kokkos::parallel_reduce.

#include <limits>
#include <string>
#include <utility>

#include "samesum/exact_accumulator.hpp"
#include "samesum/kokkos/versions.hpp"

#if defined(KOKKOS_ENABLE_CUDA) || defined(KOKKOS_ENABLE_HIP)
#include "samesum/device/exact_reduction.hpp"
#endif

namespace samesum::inline SAMESUM_TARGET {

/// A reducer for Kokkos::parallel_reduce. Pass `samesum::ExactSum(result)` in place of `result`.
///
/// A float or double `result` is NaN until this object is destroyed, which for a temporary is at
/// the end of the statement. An ExactAccumulator is set at once, ready for mpi::allreduce.
template <Real T>
class ExactSum {
 public:
  using reducer = ExactSum;
  using value_type = ExactAccumulator<T>;
  using result_view_type = Kokkos::View<value_type, Kokkos::HostSpace, Kokkos::MemoryUnmanaged>;

  explicit ExactSum(ExactAccumulator<T>& total) : total_(&total) {}
  explicit ExactSum(T& result) : total_(new value_type), result_(&result) {
    result = std::numeric_limits<T>::quiet_NaN();
  }

  /// Kokkos's copies own nothing.
  KOKKOS_FUNCTION ExactSum(const ExactSum& other) : total_(other.total_) {}
  ExactSum& operator=(const ExactSum&) = delete;

  KOKKOS_FUNCTION ~ExactSum() {
#ifndef SAMESUM_DEVICE_PASS
    if (result_ == nullptr) return;
    *result_ = total_->value();
    delete total_;
#endif
  }

  KOKKOS_FUNCTION void init(value_type& sum) const { sum.clear(); }
  KOKKOS_FUNCTION void join(value_type& sum, const value_type& other) const { sum += other; }
#if KOKKOS_VERSION < 30700
  KOKKOS_FUNCTION void join(volatile value_type& sum, const volatile value_type& other) const {
    join(const_cast<value_type&>(sum), const_cast<const value_type&>(other));
  }
#endif

  [[nodiscard]] KOKKOS_FUNCTION value_type& reference() const { return *total_; }
  [[nodiscard]] KOKKOS_FUNCTION result_view_type view() const { return result_view_type(total_); }
  [[nodiscard]] KOKKOS_FUNCTION bool references_scalar() const { return true; }

 private:
  value_type* total_;
  T* result_ = nullptr;
};

}  // namespace samesum::inline SAMESUM_TARGET

namespace samesum::detail {

/// Kokkos 3 takes the type of a reduction from the functor, and not from the reducer.
template <Real T, class Functor>
struct ReducingExactly {
  using value_type = ExactAccumulator<T>;
  Functor functor;

  template <class... Arguments>
  SAMESUM_INLINE void operator()(Arguments&&... arguments) const {
    functor(arguments...);
  }
};

template <Real T, class Policy, class Functor>
void reduce_in_window(const std::string& label, const Policy& policy, const Functor& functor,
                      ExactAccumulator<T>& total);

template <class Policy>
concept PolicyOrCount = std::is_integral_v<Policy> || requires(const Policy& policy) {
  policy.space();
};

template <class Functor>
auto default_space_of() {
  if constexpr (requires { typename Functor::execution_space; }) {
    return typename Functor::execution_space();
  } else {
    return Kokkos::DefaultExecutionSpace();
  }
}

}  // namespace samesum::detail

namespace Kokkos {

template <samesum::detail::PolicyOrCount Policy, class Functor, class T>
void parallel_reduce(const std::string& label, const Policy& policy, const Functor& functor,
                     samesum::ExactSum<T>&& sum) {
  namespace detail = samesum::detail;
  if constexpr (std::is_integral_v<Policy>) {
    using Space = decltype(detail::default_space_of<Functor>());
    parallel_reduce(label, RangePolicy<Space>(0, policy), functor, std::move(sum));
  } else if constexpr (!detail::runs_on_host<typename Policy::execution_space>) {
    detail::reduce_in_window(label, policy, functor, sum.reference());
  } else {
#ifdef SAMESUM_KOKKOS_3
    parallel_reduce(label, policy, detail::ReducingExactly<T, Functor>{functor},
                    std::as_const(sum));
#else
    parallel_reduce(label, policy, functor, std::as_const(sum));
#endif
  }
}

template <samesum::detail::PolicyOrCount Policy, class Functor, class T>
void parallel_reduce(const Policy& policy, const Functor& functor, samesum::ExactSum<T>&& sum) {
  parallel_reduce("", policy, functor, std::move(sum));
}

}  // namespace Kokkos
