#pragma once
// Every difference between compilers, devices and Kokkos versions that the library cares about.

#include <cstdint>
#include <type_traits>

#include <Kokkos_Core.hpp>

#if defined(__FAST_MATH__) || defined(__ASSOCIATIVE_MATH__) || defined(__RECIPROCAL_MATH__) || \
    (defined(__FINITE_MATH_ONLY__) && __FINITE_MATH_ONLY__)
#error "samesum needs IEEE arithmetic: compile this file without -ffast-math, -Ofast or their parts"
#endif
#if defined(__FLT_EVAL_METHOD__) && __FLT_EVAL_METHOD__ == 2
#error "samesum needs IEEE arithmetic: x87 rounds twice, so compile with -mfpmath=sse"
#endif

#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
#define SAMESUM_DEVICE_PASS
#endif

#define SAMESUM_INLINE KOKKOS_FORCEINLINE_FUNCTION
#define SAMESUM_HOST_INLINE __attribute__((always_inline)) inline
#define SAMESUM_INLINE_LAMBDA __attribute__((always_inline))
#define SAMESUM_NOINLINE __attribute__((noinline))

// SAMESUM_UNROLL keeps a small array of registers out of memory. nvcc's host pass accepts no such
// pragma, and leaves these loops to the host compiler's -O3.
#define SAMESUM_PRAGMA(text) _Pragma(#text)
#if defined(SAMESUM_DEVICE_PASS) || defined(__clang__)
#define SAMESUM_UNROLL SAMESUM_PRAGMA(unroll)
#define SAMESUM_UNROLL_BY(count) SAMESUM_PRAGMA(unroll count)
#elif defined(__NVCC__)
#define SAMESUM_UNROLL
#define SAMESUM_UNROLL_BY(count)
#else
#define SAMESUM_UNROLL SAMESUM_PRAGMA(GCC unroll 64)
#define SAMESUM_UNROLL_BY(count) SAMESUM_PRAGMA(GCC unroll count)
#endif

// For a template that calls its argument, which may be a host function when the caller is one.
#ifdef __NVCC__
#define SAMESUM_CALLS_HOST_OR_DEVICE SAMESUM_PRAGMA(nv_exec_check_disable)
#else
#define SAMESUM_CALLS_HOST_OR_DEVICE
#endif

#ifndef SAMESUM_PACK_BYTES
#if defined(__AVX512F__)
#define SAMESUM_PACK_BYTES 64
#elif defined(__AVX__)
#define SAMESUM_PACK_BYTES 32
#else
#define SAMESUM_PACK_BYTES 16
#endif
#endif

#define SAMESUM_JOIN(a, b) a##b
#define SAMESUM_NAMESPACE_FOR(bytes) SAMESUM_JOIN(pack_bytes_, bytes)
#define SAMESUM_PACK_NAMESPACE SAMESUM_NAMESPACE_FOR(SAMESUM_PACK_BYTES)

namespace samesum {

// Files of one program may be compiled for different widths, and the linker must not mix their
// engines. A GPU compiler's two passes can disagree on the width, so they go without.
#if !defined(__CUDACC__) && !defined(__HIP__)
inline namespace SAMESUM_PACK_NAMESPACE {
namespace detail {}
}  // namespace SAMESUM_PACK_NAMESPACE
#endif

using Index = std::int64_t;

template <class T>
concept Real = std::is_same_v<T, float> || std::is_same_v<T, double>;

namespace detail {

// Its reducers differ: see exact_sum.hpp.
#if KOKKOS_VERSION < 40000
#define SAMESUM_KOKKOS_3
#endif

#ifdef KOKKOS_ENABLE_HIP
#if KOKKOS_VERSION < 40000
using Hip = Kokkos::Experimental::HIP;
#else
using Hip = Kokkos::HIP;
#endif
#endif

template <class Space>
inline constexpr bool runs_on_host =
    Kokkos::SpaceAccessibility<Space, Kokkos::HostSpace>::accessible;

template <class View>
inline constexpr int rank_of = static_cast<int>(View::rank);

SAMESUM_INLINE constexpr Index ceil_div(Index a, Index b) { return (a + b - 1) / b; }
SAMESUM_INLINE constexpr Index round_up(Index a, Index b) { return ceil_div(a, b) * b; }

// std::min and std::max are not device functions, and Kokkos 3 has none of its own.
template <class T>
SAMESUM_INLINE constexpr T smaller(T a, T b) {
  return a < b ? a : b;
}
template <class T>
SAMESUM_INLINE constexpr T larger(T a, T b) {
  return a > b ? a : b;
}

}  // namespace detail
}  // namespace samesum
