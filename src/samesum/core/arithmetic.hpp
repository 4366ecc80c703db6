#pragma once
// The floating-point operations that have no operator, on scalars and packs. This is the only
// file that names an instruction set; every fast path here has the generic form as its meaning.

#include <cmath>
#include <cstring>
#include <limits>

#include "samesum/core/pack.hpp"

#if defined(__FAST_MATH__) || defined(__ASSOCIATIVE_MATH__) || defined(__RECIPROCAL_MATH__) || \
    (defined(__FINITE_MATH_ONLY__) && __FINITE_MATH_ONLY__)
#error "samesum needs IEEE arithmetic: compile this file without -ffast-math, -Ofast or their parts"
#endif
#if defined(__FLT_EVAL_METHOD__) && __FLT_EVAL_METHOD__ == 2
#error "samesum needs IEEE arithmetic: x87 rounds twice, so compile with -mfpmath=sse"
#endif

#if defined(__AVX__) && defined(__FMA__) && !defined(SAMESUM_DEVICE_PASS)
#define SAMESUM_X86
#include <immintrin.h>
#elif defined(__aarch64__) && !defined(SAMESUM_DEVICE_PASS) && !defined(__NVCC__)
#define SAMESUM_NEON
#include <arm_neon.h>
#endif

namespace samesum::detail {

template <class T>
inline constexpr T infinity = std::numeric_limits<T>::infinity();
template <class T>
inline constexpr T not_a_number = std::numeric_limits<T>::quiet_NaN();

template <class V, class T, int N>
inline constexpr bool is_vector = std::is_same_v<Scalar<V>, T> && (width<V> == N);

/// x, with its origin hidden from the optimiser, which can then neither fold it nor fuse the
/// multiplication that made it into a later addition. It costs no instruction on a CPU.
template <class V>
SAMESUM_INLINE V opaque(V x) {
#if defined(__CUDA_ARCH__)
  // ptxas fuses across inline assembly, but never across an explicitly rounded operation.
  if constexpr (std::is_same_v<V, float>) {
    x = __fadd_rn(x, -0.0F);
  } else {
    x = __dadd_rn(x, -0.0);
  }
#elif defined(__HIP_DEVICE_COMPILE__) || defined(__AVX512F__)
  asm("" : "+v"(x));
#elif defined(__aarch64__)
  asm("" : "+w"(x));
#elif defined(__x86_64__)
  if constexpr (width<V> == 1 || (sizeof(V) >= 16 && sizeof(V) <= pack_bytes)) {
    asm("" : "+x"(x));
  } else {
    asm("" : "+m"(x));
  }
#else
  asm("" : "+m"(x));
#endif
  return x;
}

/// The same for an address.
template <class T>
SAMESUM_HOST_INLINE T* opaque_address(T* at) {
  asm("" : "+r"(at));
  return at;
}

/// The optimiser must take n as new here, so it moves nothing that depends on n out of a loop.
template <class Integer>
SAMESUM_HOST_INLINE void forget(Integer& n) {
  asm volatile("" : "+r"(n));
}

/// a * b, rounded, whatever the compiler's setting for contraction.
template <class V>
SAMESUM_INLINE V multiply(V a, V b) {
#if defined(__CUDA_ARCH__)
  if constexpr (std::is_same_v<V, float>) {
    return __fmul_rn(a, b);
  } else {
    return __dmul_rn(a, b);
  }
#else
  return opaque(a * b);
#endif
}

template <class V>
SAMESUM_INLINE V fma(V a, V b, V c) {
  if constexpr (std::is_same_v<V, float>)
    return ::fmaf(a, b, c);
  else if constexpr (std::is_same_v<V, double>)
    return ::fma(a, b, c);
#if defined(SAMESUM_X86)
  else if constexpr (is_vector<V, double, 2>)
    return _mm_fmadd_pd(a, b, c);
  else if constexpr (is_vector<V, float, 4>)
    return _mm_fmadd_ps(a, b, c);
  else if constexpr (is_vector<V, double, 4>)
    return _mm256_fmadd_pd(a, b, c);
  else if constexpr (is_vector<V, float, 8>)
    return _mm256_fmadd_ps(a, b, c);
#if defined(__AVX512F__)
  else if constexpr (is_vector<V, double, 8>)
    return _mm512_fmadd_pd(a, b, c);
  else if constexpr (is_vector<V, float, 16>)
    return _mm512_fmadd_ps(a, b, c);
#endif
#elif defined(SAMESUM_NEON)
  else if constexpr (is_vector<V, double, 2>)
    return vfmaq_f64(c, a, b);
  else if constexpr (is_vector<V, float, 4>)
    return vfmaq_f32(c, a, b);
#endif
  else
    return generate<V>([&](int i) { return detail::fma(a[i], b[i], c[i]); });
}

template <class V>
SAMESUM_INLINE V sqrt(V x) {
  if constexpr (std::is_same_v<V, float>)
    return ::sqrtf(x);
  else if constexpr (std::is_same_v<V, double>)
    return ::sqrt(x);
#if defined(SAMESUM_X86)
  else if constexpr (is_vector<V, double, 4>)
    return _mm256_sqrt_pd(x);
  else if constexpr (is_vector<V, float, 8>)
    return _mm256_sqrt_ps(x);
#if defined(__AVX512F__)
  else if constexpr (is_vector<V, double, 8>)
    return _mm512_maskz_sqrt_pd(0xff, x);
  else if constexpr (is_vector<V, float, 16>)
    return _mm512_maskz_sqrt_ps(0xffff, x);
#endif
#endif
  else
    return generate<V>([&](int i) { return detail::sqrt(x[i]); });
}

/// Converts each lane, rounding to nearest.
template <class To, class From>
SAMESUM_INLINE To convert(From x) {
  if constexpr (width<From> == 1 || std::is_same_v<To, From>) return static_cast<To>(x);
#if defined(SAMESUM_X86)  // GCC 12 would widen half a register at a time.
  else if constexpr (is_vector<From, float, 4> && is_vector<To, double, 4>)
    return _mm256_cvtps_pd(x);
#if defined(__AVX512F__)
  else if constexpr (is_vector<From, float, 8> && is_vector<To, double, 8>)
    return _mm512_maskz_cvtps_pd(0xff, x);
#endif
#endif
  else
    return __builtin_convertvector(x, To);
}

template <class V>
SAMESUM_INLINE V abs(V x) {
  if constexpr (std::is_same_v<V, float>)
    return ::fabsf(x);
  else if constexpr (std::is_same_v<V, double>)
    return ::fabs(x);
  else
    return bit_cast<V>(bit_cast<Bits<V>>(x) & ~bit_cast<Bits<V>>(-V{}));
}

/// Adding this to a number below 2^51 leaves its nearest integer in the sum's low bits.
inline constexpr double integer_shift = 0x1.8p52;

template <class V>
using Unsigned = Like<std::uint64_t, V>;

/// 2^k for an integer k from -1022 to 1023.
template <class V>
SAMESUM_INLINE V power_of_two(V k) {
  return bit_cast<V>(bit_cast<Unsigned<V>>(k + (integer_shift + 1023)) << 52);
}

/// Whether a comparison held in any lane.
template <class Mask>
SAMESUM_INLINE bool any(Mask mask) {
#if defined(SAMESUM_X86)
  if constexpr (sizeof(Mask) == 32)
    return _mm256_testz_si256(bit_cast<__m256i>(mask), bit_cast<__m256i>(mask)) == 0;
#if defined(__AVX512F__)
  else if constexpr (sizeof(Mask) == 64)
    return _mm512_test_epi32_mask(bit_cast<__m512i>(mask), bit_cast<__m512i>(mask)) != 0;
#endif
  else
#endif
    return fold_pack(mask, [](auto a, auto b) SAMESUM_INLINE_LAMBDA { return a | b; }) != 0;
}

/// Zero in finite lanes and NaN in the others, so that sums of it find any that is not finite.
template <class V>
SAMESUM_INLINE V zero_if_finite(V x) {
  return x * Scalar<V>{0};
}

template <class V>
SAMESUM_INLINE bool all_finite(V x) {
  return !any(zero_if_finite(x) != Scalar<V>{0});
}

/// Arithmetic on a finished sum can make a zero or a NaN of either sign; this leaves one of each.
template <class V>
SAMESUM_INLINE V canonical(V x) {
  return x == x ? opaque(x) + Scalar<V>{0} : broadcast<V>(not_a_number<Scalar<V>>);
}

/// a + b and a - b, to the bit, on the multipliers. CPUs with separate adders then run a
/// compensated sum, which is nearly all additions, on twice as many units.
template <class V>
SAMESUM_INLINE V add_on_multiplier(V a, V b) {
  if constexpr (width<V> == 1)
    return a + b;
  else
    return detail::fma(b, opaque(broadcast<V>(1)), a);
}
template <class V>
SAMESUM_INLINE V subtract_on_multiplier(V a, V b) {
  if constexpr (width<V> == 1)
    return a - b;
  else
    return detail::fma(b, opaque(broadcast<V>(-1)), a);
}

#if defined(SAMESUM_X86) && defined(__AVX512F__)
#define SAMESUM_DIRECTED_ROUNDING
// These round up, or else down, whatever the thread's rounding mode.
template <bool Up>
inline constexpr int direction =
    (Up ? _MM_FROUND_TO_POS_INF : _MM_FROUND_TO_NEG_INF) | _MM_FROUND_NO_EXC;
template <bool Up>
SAMESUM_HOST_INLINE Pack<double> add_directed(Pack<double> a, Pack<double> b) {
  return _mm512_maskz_add_round_pd(0xff, a, b, direction<Up>);
}
template <bool Up>
SAMESUM_HOST_INLINE Pack<double> fma_directed(Pack<double> a, Pack<double> b, Pack<double> c) {
  return _mm512_fmadd_round_pd(a, b, c, direction<Up>);
}
#endif

/// Loads width<V> values, widening them if V's lanes are wider than T.
template <class V, class T>
SAMESUM_INLINE V load(const T* from) {
  Like<T, V> values;
  memcpy(&values, from, sizeof(values));
  return convert<V>(values);
}

/// Loads the first `count` lanes from `stride` apart, and zeroes the rest.
template <class V, class T>
SAMESUM_HOST_INLINE V gather(const T* from, Index stride, Index count) {
  return convert<V>(
      generate<Like<T, V>>([&](int i) { return i < count ? from[i * stride] : T{0}; }));
}

/// Loads the first `count` <= width<V> lanes, touching no memory past them, and zeroes the rest.
template <class V, class T>
SAMESUM_HOST_INLINE V load_first(const T* from, int count) {
  using Values = Like<T, V>;
#if defined(SAMESUM_X86)
  const auto wanted = generate<Bits<Values>>([](int i) { return i; }) < count;
  if constexpr (is_vector<Values, double, 4>)
    return _mm256_maskload_pd(from, bit_cast<__m256i>(wanted));
  else if constexpr (is_vector<Values, float, 8>)
    return convert<V>(Values(_mm256_maskload_ps(from, bit_cast<__m256i>(wanted))));
  else if constexpr (is_vector<Values, float, 4>)
    return convert<V>(Values(_mm_maskload_ps(from, bit_cast<__m128i>(wanted))));
#if defined(__AVX512F__)
  else if constexpr (is_vector<Values, double, 8>)
    return _mm512_maskz_loadu_pd(static_cast<__mmask8>((1U << count) - 1), from);
  else if constexpr (is_vector<Values, float, 16>)
    return convert<V>(
        Values(_mm512_maskz_loadu_ps(static_cast<__mmask16>((1U << count) - 1), from)));
#endif
  else
#endif
    return convert<V>(gather<Values>(from, 1, count));
}

/// Asks for the line that lies `bytes` past `at`, which may be outside the array.
SAMESUM_HOST_INLINE void prefetch(const void* at, Index bytes = 0) {
  const auto address = reinterpret_cast<std::intptr_t>(at) + bytes;
  __builtin_prefetch(reinterpret_cast<const void*>(address));  // NOLINT(performance-no-int-to-ptr)
}

template <class V>
SAMESUM_INLINE void store(Scalar<V>* to, V values) {
  memcpy(to, &values, sizeof(values));
}

/// Stores the first `count` <= width<V> lanes, touching no memory past them.
template <class V>
SAMESUM_HOST_INLINE void store_first(Scalar<V>* to, V values, int count) {
#if defined(SAMESUM_X86) && defined(__AVX512VL__)
  const unsigned wanted = (1U << count) - 1;
  if constexpr (is_vector<V, double, 8>)
    _mm512_mask_storeu_pd(to, static_cast<__mmask8>(wanted), values);
  else if constexpr (is_vector<V, float, 16>)
    _mm512_mask_storeu_ps(to, static_cast<__mmask16>(wanted), values);
  else if constexpr (is_vector<V, float, 8>)
    _mm256_mask_storeu_ps(to, static_cast<__mmask8>(wanted), values);
  else
#endif
    unrolled<width<V>>([&](int i) SAMESUM_INLINE_LAMBDA {
      if (i < count) to[i] = lane(values, i);
    });
}

}  // namespace samesum::detail
