#pragma once
// The library's kernels behind an interface with no templates and no Kokkos.

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "miniapp/kernels/call.hpp"
#include "miniapp/model/problem.hpp"
#include "samesum/bounds.hpp"

namespace miniapp {

/// Each built back end, and the GPU's kernels on OpenMP in teams of up to 8 threads.
std::vector<Target> all_targets();

/// Runs the call to its end. Returns how many of a matrix result's outputs needed the exact
/// fallback.
Index execute(const Call& call);

/// A pattern with its usual parameter. Throws InputError for an unknown name.
Operand pattern_operand(const std::string& name);

/// Fills operand 0 or 1 of a problem from its pattern, where the tensor is.
void generate(Backend backend, const Problem& problem, int operand, const Tensor& tensor);

/// A call with room for the given blocks of a, b and the result.
Call allocate_call(Target target, const Problem& problem, Layout layout,
                   const std::array<Block, 3>& blocks);

/// A call on the whole of a problem whose operands are patterns, in this process alone.
Call prepare_alone(Target target, const Problem& problem, Layout layout);

/// Calls `use` while the dense operands of a call are replaced, in place, by their magnitudes.
void without_signs(const Call& call, const std::function<void()>& use);

/// A formula's value at x in each precision, to the bit as an integration computes it.
Constant evaluate(const Formula& formula, Constant x = {});

samesum::ErrorBound error_bound(Mode mode, const Problem& problem);

}  // namespace miniapp
