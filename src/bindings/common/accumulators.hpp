#pragma once
// The accumulators that C and Fortran hold by value. One that is all zeros is empty.

#include "bindings/c/samesum.h"
#include "bindings/common/call.hpp"

namespace samesum::bindings {

template <Real T>
SAMESUM_EXPORT void accumulate(const Call& call, const detail::FieldOperand<T>& field,
                               samesum_accumulator& total);

void merge(samesum_accumulator& total, const samesum_accumulator& other);

/// Each result is the sum of that accumulator over the peers, rounded once.
template <Real T>
SAMESUM_EXPORT void round_totals(const Call& call, std::span<const samesum_accumulator> totals,
                                 std::span<T> results);

}  // namespace samesum::bindings
