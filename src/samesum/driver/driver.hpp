#pragma once
// The compiled calls behind every public one. Each checks its arguments, sets the floating-point
// environment, and waits for its result. With several peers, all call, and a mistake on one throws
// on all. `function` is the name that messages give.

#include <span>
#include <string>

#include "samesum/driver/engine.hpp"
#include "samesum/driver/peers.hpp"

namespace samesum {
template <Real T>
class ExactAccumulator;
}  // namespace samesum

namespace samesum::detail {

template <Real T>
struct MidpointRule;

struct GemmSizes {
  Index m;
  Index n;
  Index k;
};

/// The peers of a reduction, and where their pieces lie if that is known beforehand.
struct Group {
  const Peers& peers = alone;
  const Placement* partition = nullptr;
};

/// One peer's part of a reduction.
template <Real T>
struct Sum {
  Terms<T> terms;
  Range range;
  /// For a norm.
  bool takes_root = false;
};

/// An array's extents, and the distances between its elements along each axis.
struct Strides {
  std::span<const Index> extents;
  std::span<const Index> strides;
};

/// Bit i stands for axis i.
using AxisSet = std::uint32_t;

/// A field as a caller describes it. Weights and mask have its rank, and may have an extent of 1 on
/// any axis. A mistake waits as a complaint, so that it can reach every peer.
template <Real T>
struct SAMESUM_EXPORT FieldOperand {
  FieldOperand(const T* values, const Strides& array);
  void set_weights(const T* weights, const Strides& array);
  /// The mask holds integers of so many bytes.
  void set_mask(const void* mask, int bytes, const Strides& array);
  void make_norm();

  [[nodiscard]] AxisSet every_axis() const { return (AxisSet{1} << terms.rank) - 1; }

  FieldTerms<T> terms;
  bool takes_root = false;
  std::string complaint;
};

/// Replaces each value by its sum over the peers, rounded once.
template <Real T>
SAMESUM_EXPORT void add_over_peers(const char* function, const Peers& peers, std::span<T> values);
/// Sets each result to the sum of that accumulator over the peers, rounded once.
template <Real T>
SAMESUM_EXPORT void add_over_peers(const char* function, const Peers& peers,
                                   std::span<const ExactAccumulator<T>> mine, std::span<T> results);

template <Real T>
struct SAMESUM_EXPORT Driver {
  const char* function;
  Engine<T>& engine;
  Mode mode;

  /// Any number of sums take one exchange. The ordered modes need a partition, or two more.
  void reduce(const Group& group, std::span<const Sum<T>> sums, std::span<T> results,
              const std::string& complaint = {}) const;
  [[nodiscard]] T reduce(const Group& group, const Sum<T>& sum,
                         const std::string& complaint = {}) const {
    T result = 0;
    reduce(group, {&sum, 1}, {&result, 1}, complaint);
    return result;
  }
  /// Of the first columns.
  [[nodiscard]] T dot(const Group& group, const Matrices<const T>& x,
                      const Matrices<const T>& y) const {
    return reduce(group, {{2, {x.data, y.data}, {x.row_stride, y.row_stride}}, {0, x.rows}},
                  length_mismatch(x, y));
  }

  /// It may rearrange the fields' axes.
  void sum_fields(const Group& group, std::span<FieldOperand<T>> fields,
                  std::span<T> results) const;
  /// The output has the axes that are not summed, and lies in the engine's memory.
  void sum_along(const FieldOperand<T>& field, AxisSet summed, T* out,
                 const Strides& out_array) const;
  /// Adds the same sums to accumulators, which are in row-major order.
  void accumulate(const FieldOperand<T>& field, AxisSet summed,
                  std::span<ExactAccumulator<T>> totals) const;

  [[nodiscard]] static MidpointRule<T> midpoint_rule(T from, T to, Index points);
  /// `terms` are the integrand at all of the rule's points, which the peers share out.
  [[nodiscard]] T integrate(const Peers& peers, const MidpointRule<T>& rule,
                            const Terms<T>& terms) const;

  // These two return how many of this process's outputs needed the exact fallback.

  // NOLINTBEGIN(modernize-use-nodiscard)
  /// The peers split the columns of a.
  Index matvec(const Peers& peers, MatrixProduct<T> product) const;
  /// Each peer holds one block of each matrix.
  Index gemm(const PeerGrid& grid, MatrixProduct<T> product) const;
  // NOLINTEND(modernize-use-nodiscard)

  // For a baseline that does its own arithmetic.

  /// Checks a GEMM's blocks, and returns the sizes of the whole.
  [[nodiscard]] GemmSizes check_gemm(const PeerGrid& grid, const MatrixProduct<T>& product) const;
  /// Writes the outputs if they need no sums, and says whether that was so.
  [[nodiscard]] bool write_if_trivial(const Output<T>& out, Index terms) const;
};

}  // namespace samesum::detail
