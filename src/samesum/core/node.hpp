#pragma once

#include "samesum/core/accumulators/certified.hpp"
#include "samesum/core/accumulators/double_word.hpp"
#include "samesum/core/accumulators/kahan.hpp"
#include "samesum/core/accumulators/naive.hpp"
#include "samesum/core/accumulators/plain.hpp"
#include "samesum/core/lanes.hpp"
#include "samesum/modes.hpp"

namespace samesum::detail {

/// Calls f with an empty accumulator of the mode, for terms of type T.
template <Real T, SumMode M, class F>
decltype(auto) with_accumulator(M mode, const F& f) {
  return with_mode(mode, [&]<class Tag>(Tag) { return f(AccumulatorOf<Tag, T>{}); });
}

/// An accumulator of any mode: a node of the tree, as engines and ranks hand it on.
template <Real T>
class Node {
 public:
  Node() = default;

  template <class Acc>
  Node(Mode mode, const Acc& sum) : mode_(mode), words_{} {
    static_assert(sizeof(sum) <= sizeof(words_));
    memcpy(words_, &sum, sizeof(sum));
  }

  void merge(const Node& right) {
    with_accumulator<T>(mode_, [&]<class Acc>(Acc sum) {
      sum = as<Acc>();
      sum.merge(right.as<Acc>());
      *this = {mode_, sum};
    });
  }

  /// As `rounded` gives it.
  [[nodiscard]] T value() const {
    return with_accumulator<T>(mode_, [&]<class Acc>(Acc) { return rounded<T>(as<Acc>()); });
  }

  /// Acc must be the mode's accumulator.
  template <class Acc>
  [[nodiscard]] Acc as() const {
    Acc sum;
    memcpy(&sum, words_, sizeof(sum));
    return sum;
  }

 private:
  Mode mode_;
  double words_[3];  // NOLINT(modernize-use-default-member-init): a forest has many unused.
};

}  // namespace samesum::detail
