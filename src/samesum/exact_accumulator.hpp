#pragma once
// This header needs no Kokkos.

#include "samesum/core/accumulators/long_accumulator.hpp"
#include "samesum/core/terms.hpp"

namespace samesum {

/// A sum that never rounds until it is read.
template <Real T>
class ExactAccumulator {
 public:
  using Long = accumulators::LongAccumulator;

  SAMESUM_INLINE ExactAccumulator& operator+=(T term) {
    total_.add(Long::widened(term));
    return *this;
  }
  SAMESUM_INLINE ExactAccumulator& operator-=(T term) { return *this += -term; }

  /// Adds the true product.
  SAMESUM_INLINE ExactAccumulator& operator+=(Product<T> term) {
    total_.add_product(Long::widened(term.a), Long::widened(term.b));
    return *this;
  }

  SAMESUM_FUNCTION ExactAccumulator& operator+=(const ExactAccumulator& other) {
    total_.merge(other.total_);
    return *this += other.lent_;
  }

  /// Lets a functor keep its `T& sum`: each call gets a fresh zero, and what it leaves there is
  /// added exactly. So one call's own additions round as usual, in an order that is its own.
  SAMESUM_INLINE operator T&() {  // NOLINT(google-explicit-constructor)
    total_.add(Long::widened(lent_));
    lent_ = 0;
    return lent_;
  }

  SAMESUM_FUNCTION void clear() {
    total_.clear();
    lent_ = 0;
  }

  [[nodiscard]] SAMESUM_FUNCTION Long total() const {
    Long all = total_;
    all.add(Long::widened(lent_));
    return all;
  }

  /// Rounded once, to nearest even.
  [[nodiscard]] SAMESUM_FUNCTION T value() const { return total().template take<T>(); }

  /// For the library, which adds whole arrays to it.
  SAMESUM_INLINE Long& held() { return total_; }

 private:
  Long total_;
  T lent_ = 0;
};

}  // namespace samesum
