#pragma once
// The library's kernels behind an interface with no templates and no Kokkos.

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "miniapp/kernels/call.hpp"
#include "miniapp/model/digest.hpp"
#include "miniapp/model/problem.hpp"
#include "samesum/bounds.hpp"
#include "samesum/workspace.hpp"

namespace miniapp {

/// Runs the call to its end. Returns how many of an array's outputs needed the exact
/// fallback.
Index execute(const Call& call);

/// The most that the library takes for the call. It reads no values, and is collective as `execute`
/// is.
samesum::WorkspaceBytes workspace_bytes(Call call);

/// `integral` must outlive the call.
void set_integral(Call& call, const Integral& integral);

/// A pattern or the stencil, with its usual parameter. Throws InputError for an unknown name.
Operand pattern_operand(const std::string& name);

/// Fills operand 0 or 1 of a problem from its pattern, where the tensor is.
void generate(Backend backend, const Problem& problem, int operand, const Tensor& tensor);

/// What became of this rank's part of an operand that is not generated.
struct Loaded {
  Index changed = 0;  // values, on conversion to the working precision
  Digest digest = 0;
};

/// Gives the call the rows of its block of the result, and puts their values in `values`, which is
/// `call.a` or its twin on the host.
Loaded load_sparse(Call& call, const SparseMatrix& matrix, const Tensor& values);

/// A call on the given blocks of a, b and the result, with no room for them yet.
Call describe_call(Backend backend, const Problem& problem, Layout layout,
                   const std::array<Block, 3>& blocks);

/// A call with room for the given blocks of a, b and the result.
Call allocate_call(Backend backend, const Problem& problem, Layout layout,
                   const std::array<Block, 3>& blocks);

/// A call on the whole of a problem whose operands are not files, in this process alone.
Call prepare_alone(Backend backend, const Problem& problem, Layout layout);

/// Calls `use` while the dense operands of a call are replaced, in place, by their magnitudes.
void without_signs(const Call& call, const std::function<void()>& use);

/// A formula's value at x in each precision, to the bit as an integration computes it.
Constant evaluate(const Formula& formula, Constant x = {});

samesum::ErrorBound error_bound(Mode mode, const Problem& problem);

}  // namespace miniapp
