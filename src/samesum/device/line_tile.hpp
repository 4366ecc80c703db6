#pragma once
// A line is a row of A or a column of B. Kernels that rearrange lines take them through scratch, so
// that both their loads and their stores are of neighbouring addresses.

#include "samesum/core/matrices.hpp"
#include "samesum/device/teams.hpp"

namespace samesum::detail {

template <Real T>
struct LineTile {
  static constexpr int lines = 32;
  static constexpr int terms = 128;

  T at[lines][terms + 1];  // The padding spreads a transposing access over the banks.

  /// Row i of `from` is line i. Zeros pad the edges.
  template <class Member>
  SAMESUM_INLINE void read(const Member& team, const Matrices<const T>& from, Index first_line,
                           Index first_term) {
    const Matrices<const T> part = from.block({first_line, lines}, {first_term, terms});
    each_slot<team_slots>(team, [&](int slot) {
      SAMESUM_UNROLL
      for (int first = 0; first < lines * terms; first += team_slots) {
        const int i = part.column_stride == 1 ? (first + slot) / terms : (first + slot) % lines;
        const int k = part.column_stride == 1 ? (first + slot) % terms : (first + slot) / lines;
        at[i][k] = i < part.rows && k < part.columns ? part(i, k) : T{0};
      }
    });
    team.team_barrier();
  }
};

}  // namespace samesum::detail
