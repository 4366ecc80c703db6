#pragma once

#include <algorithm>

#include "samesum/core/arrays.hpp"

namespace samesum::detail::inline SAMESUM_TARGET {

void copy_field_terms(const FieldTerms<SAMESUM_REAL>& field, Range range, SAMESUM_REAL* a,
                      SAMESUM_REAL* b);

/// Writes terms of any origin to an array for each factor.
template <Real T>
void write_terms_to(const Terms<T>& terms, Range range, T* a, T* b) {
  if (terms.computed != nullptr) return terms.computed->evaluate(range, a, b);
  if (terms.field != nullptr) return copy_field_terms(*terms.field, range, a, b);
  for (int f = 0; f < terms.factors; ++f) {
    const Index stride = terms.stride[f];
    const T* const from = terms.data[f] + range.first * stride;
    T* const to = f == 0 ? a : b;
    for (Index i = 0; i < range.count; ++i) to[i] = from[i * stride];
  }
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
