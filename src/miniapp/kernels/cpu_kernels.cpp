// Compiled once for each CPU target and precision.

#include "miniapp/kernels/cpu_kernels.hpp"

#include <algorithm>

#include "miniapp/kernels/interpreter.hpp"

namespace miniapp::inline SAMESUM_TARGET {
namespace {

using T = SAMESUM_REAL;
using V = simd::Pack<T>;

Interpreter<T> interpreter_of(std::span<const Instruction> program) {
  return {program.data(), static_cast<int>(program.size())};
}

/// Enough independent divisions to keep the divider busy, in half of the registers.
constexpr int packs = 8;
constexpr std::size_t batch = packs * simd::width<V>;

void evaluate_batches(const Interpreter<T> f, T* points, std::size_t count) {
  for (T* const end = points + count; points != end; points += batch) {
    V top[packs];
    simd::unrolled<packs>([&](int p) { top[p] = simd::load<V>(points + p * simd::width<V>); });
    f.apply(top);
    simd::unrolled<packs>([&](int p) { simd::store(points + p * simd::width<V>, top[p]); });
  }
}

void evaluate(std::span<const Instruction> program, std::span<T> points) {
  const std::span<T> rest = points.last(points.size() % batch);
  evaluate_batches(interpreter_of(program), points.data(), points.size() - rest.size());
  if (rest.empty()) return;
  T padded[batch] = {};
  std::copy(rest.begin(), rest.end(), padded);
  evaluate_batches(interpreter_of(program), padded, batch);
  std::copy_n(padded, rest.size(), rest.begin());
}

T evaluate_one(std::span<const Instruction> program, T point) {
  return interpreter_of(program)(point);
}

void generate(const PatternBlock<T>& block, Index first, Index count) {
  constexpr int run = 64;
  for (Index done = 0; done < count; done += run)
    Generator<T, simd::Pack<double>, run>{block}.fill(
        samesum::Range{first, count}.slice(done, run));
}

}  // namespace

}  // namespace miniapp::inline SAMESUM_TARGET

template <>
const miniapp::CpuKernels<SAMESUM_REAL>&
miniapp::kernels_for<SAMESUM_REAL, samesum::CpuTarget::SAMESUM_CPU>() {
  static constexpr CpuKernels<SAMESUM_REAL> kernels{evaluate, evaluate_one, generate};
  return kernels;
}
