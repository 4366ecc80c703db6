#pragma once

#include <memory>
#include <vector>

#include "miniapp/deck/value.hpp"
#include "miniapp/model/problem.hpp"

namespace miniapp::deck {

/// The sweep of `integrand` and `integral` over `interval`. Each must be finite in all
/// `precisions`.
std::vector<std::shared_ptr<const Integral>> read_integrals(
    const Fields& fields, const std::vector<Precision>& precisions);

}  // namespace miniapp::deck
