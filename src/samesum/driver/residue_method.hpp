#pragma once
// What the driver asks of an engine that can multiply by residues. docs/residues.md has the method.

#include "samesum/core/matrices.hpp"

namespace samesum::detail {

template <Real T>
class Panels;

/// How many moduli to take.
enum class Moduli {
  usual,     // enough for nearly every output, unless the sums cancel
  lossless,  // enough that no element loses a bit, or else all
};

/// It keeps the promises of driver/engine.hpp.
template <Real T>
class ResidueMethod {
 public:
  ResidueMethod() = default;
  ResidueMethod(const ResidueMethod&) = delete;
  ResidueMethod& operator=(const ResidueMethod&) = delete;
  virtual ~ResidueMethod() = default;

  /// Sets one matrix of correctly rounded sums, with NaN for those that it cannot decide. Returns
  /// how many of those have finite terms. It fetches every term twice, even for an empty block.
  virtual Index multiply(Panels<T>& panels, Moduli moduli, const Matrices<T>& sums) = 0;
  /// Updates the outputs whose sums are decided, and returns the others.
  virtual Cells write(const Matrices<const T>& sums, const Output<T>& out) = 0;
};

}  // namespace samesum::detail
