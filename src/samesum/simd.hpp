#pragma once
// Arithmetic for callers' own functors that gives the same bits on every CPU and device, whatever
// the compiler may fuse. Each function takes a scalar, or a pack of them. This header needs no
// Kokkos.

#include "samesum/core/arithmetic.hpp"
#include "samesum/core/environment.hpp"

namespace samesum::simd {

// Pack<T> is as wide as the file that uses it is compiled for, and is a scalar on a device.
using detail::Bits;
using detail::Like;
using detail::Pack;
using detail::width;

using detail::bit_cast;
using detail::broadcast;
using detail::convert;
using detail::load;
using detail::store;
using detail::unrolled;

using detail::abs;
using detail::fma;
using detail::larger;
using detail::multiply;
using detail::power_of_two;
using detail::smaller;
using detail::sqrt;

using detail::in_default_environment;

}  // namespace samesum::simd
