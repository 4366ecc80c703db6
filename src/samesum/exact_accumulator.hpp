#pragma once
// This header needs no Kokkos.

#include "samesum/core/accumulators/long_accumulator.hpp"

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

  SAMESUM_FUNCTION ExactAccumulator& operator+=(const ExactAccumulator& other) {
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

  SAMESUM_FUNCTION void clear() {
    total_.clear();
    lent_ = 0;
  }

  [[nodiscard]] SAMESUM_FUNCTION Long total() const {
    Long all = total_;
    all.add_value(lent_);
    return all;
  }

  /// Rounded once, to nearest even.
  [[nodiscard]] SAMESUM_FUNCTION T value() const { return total().template take<T>(); }

 private:
  Long total_;
  T lent_ = 0;
};

}  // namespace samesum
