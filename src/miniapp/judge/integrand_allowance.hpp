#pragma once

#include "miniapp/judge/tolerance.hpp"

namespace miniapp::judge {

/// How much an integral may move because another program computes the points and the integrand
/// a little differently. An estimate from a running error analysis at sampled points.
double integrand_allowance(const Problem& problem, Format format);

}  // namespace miniapp::judge
