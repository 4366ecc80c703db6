#pragma once
// Exact sums inside a caller's own Kokkos::parallel_reduce.

#include <limits>
#include <string>
#include <utility>

#include "samesum/exact_accumulator.hpp"
#include "samesum/kokkos/versions.hpp"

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

#ifdef SAMESUM_KOKKOS_3
// Kokkos 3 takes the type of a reduction from the functor, and not from the reducer. These give it
// a functor that names the right one.

namespace samesum::detail {

template <Real T, class Functor>
struct ReducingExactly {
  using value_type = ExactAccumulator<T>;
  Functor functor;

  template <class... Arguments>
  SAMESUM_INLINE void operator()(Arguments&&... arguments) const {
    functor(arguments...);
  }
};

}  // namespace samesum::detail

namespace Kokkos {

template <class Policy, class Functor, class T>
void parallel_reduce(const std::string& label, const Policy& policy, const Functor& functor,
                     samesum::ExactSum<T>&& sum) {
  parallel_reduce(label, policy, samesum::detail::ReducingExactly<T, Functor>{functor},
                  std::as_const(sum));
}

template <class Policy, class Functor, class T>
void parallel_reduce(const Policy& policy, const Functor& functor, samesum::ExactSum<T>&& sum) {
  parallel_reduce("", policy, functor, std::move(sum));
}

}  // namespace Kokkos
#endif
