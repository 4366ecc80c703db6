#pragma once
// Runs a formula on one point, or on several packs of points at once. The running values stay in
// registers, and one branch for each instruction serves them all.

#include "miniapp/model/formula.hpp"
#include "samesum/math/error_function.hpp"
#include "samesum/math/exponential.hpp"
#include "samesum/math/trigonometric.hpp"
#include "samesum/simd.hpp"

namespace miniapp::inline SAMESUM_TARGET {

namespace simd = samesum::simd;

/// V is a double or a pack of them. pow raises `base` to x. The caller has set the default modes.
template <class V>
SAMESUM_NOINLINE SAMESUM_FUNCTION V elementary_of(Operation operation, V x, V base) {
  namespace math = samesum::math::unguarded;
  switch (operation) {
    case Operation::exp:
      return math::exp(x);
    case Operation::log:
      return math::log(x);
    case Operation::sin:
      return math::sin(x);
    case Operation::cos:
      return math::cos(x);
    case Operation::tan:
      return math::tan(x);
    case Operation::atan:
      return math::atan(x);
    case Operation::tanh:
      return math::tanh(x);
    case Operation::log10:
      return math::log10(x);
    case Operation::log2:
      return math::log2(x);
    case Operation::asin:
      return math::asin(x);
    case Operation::acos:
      return math::acos(x);
    case Operation::sinh:
      return math::sinh(x);
    case Operation::cosh:
      return math::cosh(x);
    case Operation::erf:
      return math::erf(x);
    default:
      return math::pow(base, x);
  }
}

/// The values that a formula has set aside, N packs to a slot. A GPU keeps an array in registers
/// only if every index is a constant, so there the first slot, which starts as x, lies apart.
template <class V, int N>
class Slots {
 public:
  using Memory = V[Formula::slots][N];

  SAMESUM_INLINE explicit Slots(Memory& memory) : memory_(memory) {}

  [[nodiscard]] SAMESUM_INLINE V get(int slot, int p) const {
    const V first = first_[p];
    return is_apart(slot) ? first : memory_[slot][p];
  }
  SAMESUM_INLINE void set(int slot, int p, V value) {
    if (is_apart(slot)) {
      first_[p] = value;
    } else {
      memory_[slot][p] = value;
    }
  }

 private:
  SAMESUM_INLINE static bool is_apart(int slot) { return simd::width<V> == 1 && slot == 0; }

  Memory& memory_;
  V first_[N] = {};
};

template <class T>
struct Interpreter {
  const Instruction* program;
  int length;

  SAMESUM_INLINE T operator()(T x) const {
    T top[1] = {x};
    apply(top);
    return top[0];
  }

  /// For the library's kernels on a GPU.
  template <int N>
  SAMESUM_INLINE void evaluate_at_once(T (&points)[N]) const {
    apply(points);
  }

  template <class V, int N>
  SAMESUM_INLINE void apply(V (&top)[N]) const {
    using simd::broadcast;
    using simd::multiply;
    typename Slots<V, N>::Memory memory;
    Slots<V, N> slots(memory);
    simd::unrolled<N>([&](int p) { slots.set(0, p, top[p]); });
    for (const Instruction* step = program; step != program + length; ++step) {
      const int slot = simd::larger<int>(step->slot, 0);
      const auto unary = [&](const auto& f) SAMESUM_INLINE_LAMBDA {
        simd::unrolled<N>([&](int p) { top[p] = f(top[p]); });
      };
      const auto binary = [&](const auto& f) SAMESUM_INLINE_LAMBDA {
        if (step->slot == Instruction::no_slot) {
          const V constant = broadcast<V>(constant_of(*step));
          simd::unrolled<N>([&](int p) { top[p] = f(top[p], constant); });
        } else {
          simd::unrolled<N>([&](int p) { top[p] = f(top[p], slots.get(slot, p)); });
        }
      };
      switch (step->operation) {
        case Operation::load:
          binary([](V, V b) { return b; });
          break;
        case Operation::add:
          binary([](V a, V b) { return a + b; });
          break;
        case Operation::subtract:
          binary([](V a, V b) { return a - b; });
          break;
        case Operation::subtract_reversed:
          binary([](V a, V b) { return b - a; });
          break;
        case Operation::multiply:
          binary([](V a, V b) { return multiply(a, b); });
          break;
        case Operation::divide:
          binary([](V a, V b) { return a / b; });
          break;
        case Operation::divide_reversed:
          binary([](V a, V b) { return b / a; });
          break;
        case Operation::min:
          binary([](V a, V b) { return minimum(a, b); });
          break;
        case Operation::max:
          binary([](V a, V b) { return -minimum(-a, -b); });
          break;
        case Operation::square:
          unary([](V a) { return multiply(a, a); });
          break;
        case Operation::negate:
          unary([](V a) { return -a; });
          break;
        case Operation::abs:
          unary([](V a) { return simd::abs(a); });
          break;
        case Operation::sqrt:
          unary([](V a) { return simd::sqrt(a); });
          break;
        case Operation::save:
          simd::unrolled<N>([&](int p) { slots.set(slot, p, top[p]); });
          break;
        case Operation::fma:
          simd::unrolled<N>([&](int p) {
            top[p] = simd::fma(slots.get(slot, p), slots.get(step->other_slot, p), top[p]);
          });
          break;
        default:
          elementary(step->operation, top, slots, slot);
      }
    }
  }

 private:
  SAMESUM_INLINE static T constant_of(const Instruction& step) {
    if constexpr (std::is_same_v<T, float>) {
      return step.constant.f32;
    } else {
      return step.constant.f64;
    }
  }

  /// IEEE 754's minimum: NaN wins, and -0 is below +0, so the operands commute.
  template <class V>
  SAMESUM_INLINE static V minimum(V a, V b) {
    using simd::bit_cast;
    using Bits = simd::Bits<V>;
    return a < b ? a : b < a ? b : bit_cast<V>(bit_cast<Bits>(a) | bit_cast<Bits>(b));
  }

  /// Computed in f64 in both precisions.
  template <class V, int N>
  SAMESUM_INLINE static void elementary(Operation operation, V (&top)[N], const Slots<V, N>& slots,
                                        int base_slot) {
    using namespace simd;
    using Doubles = std::conditional_t<width<V> == 1, double, Pack<double>>;
    T values[N * width<V>];  // A copy, so that `top` is never indexed by a variable.
    T bases[N * width<V>];
    simd::unrolled<N>([&](int p) {
      store(values + p * width<V>, top[p]);
      store(bases + p * width<V>, slots.get(base_slot, p));
    });
    for (int i = 0; i < N * width<V>; i += width<Doubles>) {
      store(values + i, convert<Like<T, Doubles>>(elementary_of(
                            operation, load<Doubles>(values + i), load<Doubles>(bases + i))));
    }
    simd::unrolled<N>([&](int p) { top[p] = load<V>(values + p * width<V>); });
  }
};

}  // namespace miniapp::inline SAMESUM_TARGET
