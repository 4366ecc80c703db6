#pragma once
// A caller's functor on a CPU. This is all that the caller's file compiles of a reduction: a loop
// that writes terms to an array, which the library then adds.

#include <span>

#include "samesum/core/environment.hpp"
#include "samesum/core/midpoint.hpp"
#include "samesum/cpu.hpp"

namespace samesum::detail::inline SAMESUM_TARGET {

// The loop is compiled for each target, with the functor inlined, so the file needs no flags.
#if defined(__x86_64__) && !defined(SAMESUM_DEVICE_PASS)
#ifdef __clang__
#define SAMESUM_WHOLE_REGISTERS min_vector_width(512)
#else
#define SAMESUM_WHOLE_REGISTERS target("prefer-vector-width=512")
#endif

template <class F>
__attribute__((flatten, target("avx2,fma,bmi2"))) void call_with_avx2(const F& f) {
  f();
}

template <class F>
__attribute__((flatten, target("avx2,fma,bmi2,avx512f,avx512vl,avx512dq,avx512bw"),
               SAMESUM_WHOLE_REGISTERS)) void
call_with_avx512(const F& f) {
  f();
}

#undef SAMESUM_WHOLE_REGISTERS

template <class F>
void call_for(CpuTarget target, const F& f) {
  if (target == CpuTarget::avx512) return call_with_avx512(f);
  return target == CpuTarget::avx2 ? call_with_avx2(f) : f();
}
#else
template <class F>
void call_for(CpuTarget /*target*/, const F& f) {
  f();
}
#endif

/// Runs of a fixed length vectorise at -O2 too.
template <class Functor, Real T>
SAMESUM_HOST_INLINE void write_terms(const Functor& functor, Range range, T* __restrict a,
                                     T* __restrict b) {
  constexpr int run = 64;
  Index i = 0;
  for (; i + run <= range.count; i += run) {
    for (int j = 0; j < run; ++j)
      store_term(functor(range.first + i + j), a + i + j,
                 (factors_of<Functor> == 2 ? b : a) + i + j);
  }
  for (; i < range.count; ++i)
    store_term(functor(range.first + i), a + i, (factors_of<Functor> == 2 ? b : a) + i);
}

template <class F, Real T>
SAMESUM_HOST_INLINE void write_terms(const Midpoints<T, F>& terms, Range range,
                                     T* __restrict values, T* /*b*/) {
  constexpr int run = MidpointRule<T>::run;
  const auto at = [&](T x) SAMESUM_INLINE_LAMBDA -> T {
    if constexpr (EvaluatesSpans<F, T>) {
      return x;
    } else {
      return terms.f(x);
    }
  };
  Index i = 0;
  for (; range.first % run == 0 && i + run <= range.count; i += run)
    terms.rule.for_run(range.first + i,
                       [&](int j, T x) SAMESUM_INLINE_LAMBDA { values[i + j] = at(x); });
  for (; i < range.count; ++i) values[i] = at(terms.rule.point(range.first + i));
  if constexpr (EvaluatesSpans<F, T>)
    terms.f.evaluate(std::span(values, static_cast<std::size_t>(range.count)));
}

template <class Functor>
class HostFunctor final : public ComputedTerms<ValueOf<Functor>> {
 public:
  using T = ValueOf<Functor>;

  explicit HostFunctor(const Functor& functor) : functor_(functor) {
    const DefaultEnvironment environment;  // The check is inexact, which may trap.
    require_ieee_arithmetic();
  }

  void evaluate(Range range, T* a, T* b) const override {
    call_for(target_, [&]() SAMESUM_INLINE_LAMBDA {
      // A copy that no store can alias lets the compiler keep its members in registers.
      const std::conditional_t<std::is_trivially_copyable_v<Functor>, Functor, const Functor&>
          mine = functor_;
      write_terms(mine, range, a, b);
    });
  }

 private:
  const Functor& functor_;
  CpuTarget target_ = cpu_target();
};

}  // namespace samesum::detail::inline SAMESUM_TARGET
