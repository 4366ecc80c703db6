#pragma once
// The keys beside `file` that say how to read it.

#include <optional>

#include "miniapp/arrays/open.hpp"
#include "miniapp/deck/value.hpp"

namespace miniapp::deck {

/// Leaves out the path and the name, which may be sweeps.
arrays::Request request_of(const Fields& fields, bool is_judged);

/// The significand digits of a judged result's `precision`, which may be narrower than a kernel's.
std::optional<int> stated_digits(const Fields& fields);

}  // namespace miniapp::deck
