#pragma once
// The tile kernel reads only one layout, with no edges: row k holds term k of every line, and zeros
// pad both sizes. These kernels make it, and bound its leaves for `exact`.

#include "samesum/core/arithmetic.hpp"
#include "samesum/device/line_tile.hpp"

namespace samesum::detail {

template <Real T, Real W>
struct PackLines {
  using Scratch = LineTile<T>;

  Matrices<const T> lines;
  Matrices<W> packed;

  [[nodiscard]] Index league() const {
    return packed.batch * (packed.columns / Scratch::lines) * ceil_div(packed.rows, Scratch::terms);
  }

  template <class Member>
  SAMESUM_INLINE void operator()(const Member& team, Scratch& tile) const {
    const auto across = static_cast<int>(packed.columns / Scratch::lines);
    const auto down = static_cast<int>(ceil_div(packed.rows, Scratch::terms));
    const int item = team.league_rank() / across / down;
    const Index line = Index{team.league_rank() % across} * Scratch::lines;
    const Index term = Index{team.league_rank() / across % down} * Scratch::terms;
    tile.read(team, lines[item], line, term);
    const Matrices<W> to = packed[item].block({term, Scratch::terms}, {line, Scratch::lines});
    for_slots(team, static_cast<int>(to.rows) * Scratch::lines, [&](int e) {
      to(e / Scratch::lines, e % Scratch::lines) = tile.at[e % Scratch::lines][e / Scratch::lines];
    });
  }
};

/// For each leaf of each line, the sum of its magnitudes, or else the largest.
template <Real W>
struct FindNorms {
  Matrices<const W> packed;
  Matrices<W> norms;
  int leaf_terms;
  bool takes_sum;

  SAMESUM_INLINE void operator()(Index e) const {
    const Index line = e % norms.columns;
    const Index leaf = e / norms.columns % norms.rows;
    const Index item = e / norms.columns / norms.rows;
    const Matrices<const W> terms = packed[item].with_rows({leaf * leaf_terms, leaf_terms});
    W norm = 0;
    SAMESUM_UNROLL_BY(8)
    for (Index k = 0; k < terms.rows; ++k) {
      const W size = detail::abs(terms(k, line));
      norm = takes_sum ? norm + size : larger(norm, size);
    }
    norms[item](leaf, line) = norm;
  }
};

}  // namespace samesum::detail
