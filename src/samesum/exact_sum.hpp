#pragma once
// Exact sums inside a caller's own Kokkos::parallel_reduce.

#include <limits>
#include <string>
#include <utility>

#include "samesum/accumulators/long_accumulator.hpp"

namespace samesum {

/// A sum that never rounds until it is read.
template <Real T>
class ExactAccumulator {
 public:
  using Long = accumulators::BasicLongAccumulator<1>;

  SAMESUM_INLINE ExactAccumulator& operator+=(T term) {
    total_.add_value(term);
    return *this;
  }
  SAMESUM_INLINE ExactAccumulator& operator-=(T term) { return *this += -term; }

  KOKKOS_FUNCTION ExactAccumulator& operator+=(const ExactAccumulator& other) {
    total_.merge(other.total_);
    return *this += other.lent_;
  }

  /// Lets a functor keep its `T& sum`: each call gets a fresh zero, and what it leaves there is
  /// added exactly. So one call's own additions round as usual, in an order that is its own.
  SAMESUM_INLINE operator T&() {  // NOLINT(google-explicit-constructor)
    total_.add_value(lent_);
    lent_ = 0;
    return lent_;
  }

  KOKKOS_FUNCTION void clear() {
    total_.clear();
    lent_ = 0;
  }

  [[nodiscard]] KOKKOS_FUNCTION Long total() const {
    Long all = total_;
    all.add_value(lent_);
    return all;
  }

  /// Rounded once, to nearest even.
  [[nodiscard]] KOKKOS_FUNCTION T value() const { return total().template take<T>(); }

 private:
  Long total_;
  T lent_ = 0;
};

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

}  // namespace samesum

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
