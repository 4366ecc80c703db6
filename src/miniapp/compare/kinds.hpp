#pragma once
// The two kinds of thing that can be compared.

#include "miniapp/compare/compare.hpp"
#include "miniapp/model/array.hpp"

namespace miniapp::compare {

/// Pairs the cases of two result files by problem and mode.
Comparison compare_runs(const Request& request);

/// Passes if they have the same shape and the same values.
Comparison compare_arrays(const Array& a, const Array& b);

}  // namespace miniapp::compare
