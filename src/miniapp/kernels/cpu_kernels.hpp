#pragma once
// The program's own hot loops on a CPU. Like the library's, they are compiled for each CPU target.

#include <span>

#include "miniapp/kernels/generator.hpp"
#include "miniapp/model/formula.hpp"
#include "samesum/cpu.hpp"

namespace miniapp {

template <class T>
struct CpuKernels {
  /// Replaces each point by the formula's value there.
  void (*evaluate)(std::span<const Instruction> program, std::span<T> points);
  /// The same bits, for one point.
  T (*evaluate_one)(std::span<const Instruction> program, T point);
  /// Fills `count` elements of a block, from offset `first` on.
  void (*generate)(const PatternBlock<T>& block, Index first, Index count);
};

/// cpu_kernels.cpp defines one for each target that the build compiles.
template <class T, samesum::CpuTarget Target>
const CpuKernels<T>& kernels_for();

/// Those for samesum::cpu_target. They need the default floating-point environment.
template <class T>
const CpuKernels<T>& cpu_kernels() {
  return samesum::with_cpu_target([](auto target) -> auto& { return kernels_for<T, target>(); });
}

}  // namespace miniapp
