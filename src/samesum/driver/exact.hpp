#pragma once
// Correctly rounded sums over all peers, in stages: a certificate, a sum that checks itself, and
// the long accumulator. The first two take one exchange for any number of sums. The last takes one
// more, and only if some sum is undecided.

#include <span>

#include "samesum/driver/driver.hpp"

namespace samesum::detail {

/// Sets every result.
template <Real T>
void sum_exactly(Engine<T>& engine, const Peers& peers, const Agreement& agreement,
                 std::span<const Sum<T>> sums, std::span<T> results);

/// Sums again those whose results, which all peers share, are not finite. Returns how many of them
/// needed the long accumulator.
template <Real T>
Index repair_sums(Engine<T>& engine, const Peers& peers, std::span<const Sum<T>> sums,
                  std::span<T> results);

}  // namespace samesum::detail
