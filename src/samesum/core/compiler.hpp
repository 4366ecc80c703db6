#pragma once
// The differences between compilers, CPUs and devices that the library cares about.

#include <cstdint>
#include <type_traits>

#ifdef __HIP__
#include <hip/hip_runtime.h>
#endif

#if defined(__CUDACC__) || defined(__HIP__)
#define SAMESUM_GPU_COMPILER
#endif
#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
#define SAMESUM_DEVICE_PASS
#endif

// The files of one program may be compiled for different CPUs, and the linker keeps only one copy
// of an inline function. So such functions carry the name of their target: in a namespace, or as a
// tag where their class must be the same in every file. A GPU compiler's two passes can disagree
// about the CPU, so they share one name.
#ifndef SAMESUM_TARGET
#if defined(SAMESUM_GPU_COMPILER)
#define SAMESUM_TARGET for_gpu
#elif defined(__AVX512F__)
#define SAMESUM_TARGET for_avx512
#elif defined(__AVX2__)
#define SAMESUM_TARGET for_avx2
#elif defined(__AVX__)
#define SAMESUM_TARGET for_avx
#else
#define SAMESUM_TARGET for_baseline
#endif
#endif

#define SAMESUM_TEXT(tokens) #tokens
#define SAMESUM_EXPANDED_TEXT(macro) SAMESUM_TEXT(macro)
#define SAMESUM_PRAGMA(tokens) _Pragma(SAMESUM_TEXT(tokens))

#define SAMESUM_EXPORT __attribute__((visibility("default")))
#define SAMESUM_NOINLINE __attribute__((noinline))
#define SAMESUM_INLINE_LAMBDA __attribute__((always_inline))
#define SAMESUM_HOST_INLINE __attribute__((always_inline)) inline

// These two mark code that runs on both the host and a device.
#ifdef SAMESUM_GPU_COMPILER
#define SAMESUM_FUNCTION __host__ __device__
#define SAMESUM_INLINE __host__ __device__ __forceinline__
#else
#define SAMESUM_FUNCTION __attribute__((abi_tag(SAMESUM_EXPANDED_TEXT(SAMESUM_TARGET))))
#define SAMESUM_INLINE SAMESUM_HOST_INLINE
#endif

// SAMESUM_UNROLL keeps a small array of registers out of memory. nvcc's host pass accepts no such
// pragma, and leaves these loops to the host compiler's -O3.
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

namespace samesum {

using Index = std::int64_t;

template <class T>
concept Real = std::is_same_v<T, float> || std::is_same_v<T, double>;

namespace detail {

SAMESUM_INLINE constexpr Index ceil_div(Index a, Index b) { return (a + b - 1) / b; }
SAMESUM_INLINE constexpr Index round_up(Index a, Index b) { return ceil_div(a, b) * b; }

// std::min and std::max are not device functions, and take no packs.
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
