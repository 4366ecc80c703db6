#pragma once
// The compiled calls behind every public one. Each checks its arguments, sets the floating-point
// environment, and waits for its result. With several peers, all call, and a mistake on one throws
// on all. `function` is the name that messages give.

#include <span>
#include <string>

#include "samesum/driver/engine.hpp"
#include "samesum/driver/peers.hpp"

namespace samesum::detail {

template <Real T>
struct MidpointRule;

struct GemmSizes {
  Index m;
  Index n;
  Index k;
};

template <Real T>
struct SAMESUM_EXPORT Driver {
  const char* function;
  Engine<T>& engine;
  Mode mode;

  /// This process's piece is the first `count` terms.
  [[nodiscard]] T reduce(const Peers& peers, const Terms<T>& terms, Index count,
                         const std::string& complaint = {}) const;
  [[nodiscard]] T sum(const Peers& peers, const Matrices<const T>& x) const {
    return reduce(peers, {1, {x.data}, {x.row_stride, 1}}, x.rows);
  }
  [[nodiscard]] T dot(const Peers& peers, const Matrices<const T>& x,
                      const Matrices<const T>& y) const {
    return reduce(peers, {2, {x.data, y.data}, {x.row_stride, y.row_stride}}, x.rows,
                  length_mismatch(x, y));
  }

  [[nodiscard]] static MidpointRule<T> midpoint_rule(T from, T to, Index points);
  /// `terms` are the integrand at all of the rule's points, which the peers share out.
  [[nodiscard]] T integrate(const Peers& peers, const MidpointRule<T>& rule,
                            const Terms<T>& terms) const;

  // These two return how many of this process's outputs needed the exact fallback.

  /// The peers split the columns of a.
  Index matvec(const Peers& peers, MatrixProduct<T> product) const;
  /// Each peer holds one block of each matrix.
  Index gemm(const PeerGrid& grid, MatrixProduct<T> product) const;

  // For a baseline that does its own arithmetic.

  /// Checks a GEMM's blocks, and returns the sizes of the whole.
  [[nodiscard]] GemmSizes check_gemm(const PeerGrid& grid, const MatrixProduct<T>& product) const;
  /// Writes the outputs if they need no sums, and says whether that was so.
  [[nodiscard]] bool write_if_trivial(const Output<T>& out, Index terms) const;
};

}  // namespace samesum::detail
