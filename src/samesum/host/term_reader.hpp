#pragma once

#include <algorithm>

#include "samesum/core/arrays.hpp"

namespace samesum::detail::inline SAMESUM_TARGET {

void copy_field_terms(const FieldTerms<SAMESUM_REAL>& field, Range range, SAMESUM_REAL* a,
                      SAMESUM_REAL* b);

/// Each test of a stride gives the compiler a loop that it can vectorise.
template <Real T>
SAMESUM_HOST_INLINE void copy_run(const T* from, Index stride, Index count, T* __restrict to) {
  const auto copy = [&](Index step) SAMESUM_INLINE_LAMBDA {
    for (Index i = 0; i < count; ++i) to[i] = from[i * step];
  };
  if (stride == 1) return copy(1);
  if (stride == -1) return copy(-1);
  return stride == 2 ? copy(2) : copy(stride);
}

/// Writes terms of any origin to an array for each factor.
template <Real T>
void write_terms_to(const Terms<T>& terms, Range range, T* a, T* b) {
  if (terms.computed != nullptr) return terms.computed->evaluate(range, a, b);
  if (terms.field != nullptr) return copy_field_terms(*terms.field, range, a, b);
  for (int f = 0; f < terms.factors; ++f)
    copy_run(terms.data[f] + range.first * terms.stride[f], terms.stride[f], range.count,
             f == 0 ? a : b);
}

/// Gives terms of any origin as arrays: in place if they are contiguous, and otherwise as copies of
/// at most `Capacity`.
template <Real T, int Factors, int Capacity>
class TermReader {
 public:
  explicit TermReader(const Terms<T>& terms) : terms_(terms), is_in_place_(terms.is_contiguous()) {}

  [[nodiscard]] bool is_in_place() const { return is_in_place_; }

  /// Valid until the next read.
  Arrays<T, Factors> read(Range range) {
    if (is_in_place_) {
      Arrays<T, Factors> start{};
      for (int f = 0; f < Factors; ++f) start.factor[f] = terms_.data[f];
      return start.from(range.first);
    }
    write_terms_to(terms_, range, stage_.factor[0], stage_.factor[Factors - 1]);
    return stage_.arrays();
  }

  /// Followed by zeros, up to `padded` terms in all.
  Arrays<T, Factors> read_padded(Range range, Index padded) {
    if (padded == range.count) return read(range);
    write_terms_to(terms_, range, stage_.factor[0], stage_.factor[Factors - 1]);
    for (T* factor : stage_.factor) std::fill(factor + range.count, factor + padded, T{0});
    return stage_.arrays();
  }

  /// Calls use(arrays, count) for each run of the range in turn.
  template <class Use>
  SAMESUM_HOST_INLINE void for_each_run(Range range, const Use& use) {
    const Index step = is_in_place_ ? range.count : Capacity;
    for (Index done = 0; done < range.count; done += step) {
      const Range run = range.slice(done, step);
      use(read(run), run.count);
    }
  }

 private:
  const Terms<T>& terms_;
  bool is_in_place_;
  Stage<T, Factors, Capacity> stage_;
};

}  // namespace samesum::detail::inline SAMESUM_TARGET
