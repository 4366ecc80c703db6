#pragma once
// How the library's partial sums travel between peers.

#include <algorithm>
#include <cstring>
#include <vector>

#include "samesum/core/accumulators/long_accumulator.hpp"
#include "samesum/driver/peers.hpp"

namespace samesum::detail {

/// Gives every peer the objects of all peers, joined in their order by `append`.
template <class Object>
void append_over_peers(const Peers& peers, Object* objects, Index count) {
  peers.join_in_order(objects, count, sizeof(Object), [](const std::byte* left, std::byte* right) {
    Object joined;
    Object next;
    std::memcpy(&joined, left, sizeof(Object));
    std::memcpy(&next, right, sizeof(Object));
    joined.append(next);
    std::memcpy(right, &joined, sizeof(Object));
  });
}

/// Replaces each long accumulator by its sum over the peers.
template <class Long>
void add_over_peers(const Peers& peers, Long* totals, Index count = 1) {
  if (peers.size() == 1) return;
  constexpr Index limbs = Long::Digits::limbs;
  std::vector<std::int64_t> all(static_cast<std::size_t>(count * limbs));
  for (Index i = 0; i < count; ++i) {
    totals[i].carry();  // Limbs below 2^32 leave room for 2^30 ranks.
    std::copy_n(totals[i].limbs(), limbs, all.data() + i * limbs);
  }
  peers.add(all);
  for (Index i = 0; i < count; ++i) {
    totals[i].clear();
    totals[i].add_limbs(all.data() + i * limbs);
  }
}

}  // namespace samesum::detail
