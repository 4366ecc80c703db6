#pragma once
// Runs the library's public calls on test data, on every target that this build has. Only the
// library*.cpp files see Kokkos, which keeps the tests quick to compile.

#include <algorithm>
#include <array>
#include <string>

#include "samesum/workspace.hpp"
#include "support/common.hpp"

namespace samesum::mpi {
class Grid;
}

namespace test::library {

using oracle::Kernel;
using samesum::Mode;
using Triple = std::array<Index, 3>;

enum class Layout { right, left };

inline constexpr Mode reproducible_modes[] = {Mode::pairwise, Mode::kahan, Mode::doubled,
                                              Mode::exact};

struct Target {
  /// `teams` is the GPU's engine on CPU threads, where there is no GPU.
  enum class Space { serial, threads, teams, device };

  Space space;
  /// The baseline, in place of the mode.
  bool is_blas = false;
  /// If not null, the call is the MPI form, on these ranks.
  const samesum::mpi::Grid* grid = nullptr;

  [[nodiscard]] Target on(const samesum::mpi::Grid& ranks) const {
    return {space, is_blas, &ranks};
  }
};

/// The CPU's engine comes first, and the GPU's last.
std::vector<Target> all_targets();
/// None if Kokkos Kernels is not built in.
std::vector<Target> blas_targets();
int host_threads();
std::string describe(Target target, Mode mode);

/// A batch of matrices on the host. The gaps between its elements hold NaN.
template <class T>
struct Operand {
  /// `values` are in row-major order. `gap` spreads the fastest axis, and `padding` the next.
  Operand(const std::vector<T>& values, Triple sizes, Layout layout = Layout::right, Index gap = 1,
          Index padding = 0)
      : extents(sizes) {
    const Index line = extents[layout == Layout::right ? 2 : 1] * gap + padding;
    const Index item = line * extents[layout == Layout::right ? 1 : 2] + padding;
    strides = layout == Layout::right ? Triple{item, line, gap} : Triple{item, gap, line};
    memory.assign(static_cast<std::size_t>(extents[0] * item), std::numeric_limits<T>::quiet_NaN());
    for (std::size_t i = 0; i < values.size(); ++i) element(static_cast<Index>(i)) = values[i];
  }

  /// What a call left, in row-major order. It must not have written to the gaps.
  std::vector<T> values() {
    std::vector<T> all;
    for (Index i = 0; i < extents[0] * extents[1] * extents[2]; ++i)
      all.push_back(std::exchange(element(i), std::numeric_limits<T>::quiet_NaN()));
    EXPECT_TRUE(std::all_of(memory.begin(), memory.end(), [](T x) { return std::isnan(x); }));
    return all;
  }

  Triple extents;
  Triple strides{};
  std::vector<T> memory;

 private:
  T& element(Index i) {
    return memory[static_cast<std::size_t>(i / extents[2] / extents[1] * strides[0] +
                                           i / extents[2] % extents[1] * strides[1] +
                                           i % extents[2] * strides[2])];
  }
};

template <class T>
struct Scaling {
  T alpha = 1;
  T beta = 0;
};

/// Integrands on [0, 1].
enum class Integrand { one, pi, pi_fused, cancelling };

template <class T>
struct Library {
  /// A sum, or with `is_dot` a dot product, with `gap` between elements.
  static T reduce(Target target, Mode mode, const Terms<T>& terms, bool is_dot, Index gap = 1);
  /// The same terms, through a functor.
  static T reduce_functor(Target target, Mode mode, const Terms<T>& terms, bool is_dot);
  static T integrate(Target target, Mode mode, Integrand integrand, Index n);
  /// Returns how many outputs fell back.
  static Index multiply(Target target, Mode mode, Kernel kernel, const Operand<T>& left,
                        const Operand<T>& right, Operand<T>& output, Scaling<T> scaling = {},
                        samesum::Workspace* workspace = nullptr);
  /// Whether the engine's own sum of the terms in `exact` is certified, with no fallback.
  static bool certifies(Target target, const Terms<T>& terms, bool is_dot);
};

template <class T>
T run_terms(Target target, Mode mode, const Terms<T>& terms, bool is_dot, Index gap = 1) {
  return Library<T>::reduce(target, mode, terms, is_dot, gap);
}

/// Terms whose first two chunks overflow in a two-sum if the largest number is on the right, and
/// not if it is on the left. `kahan` gives exact's 1 in the first case, and 0 in the second.
template <class T>
std::vector<T> overflowing_one_way(Kernel kernel, bool swapped) {
  const T largest = std::numeric_limits<T>::max();
  const T ulp = largest - std::nextafter(largest, T{0});
  T sums[] = {largest, T{-1.5} * ulp, 1, 0, ulp - largest, ulp / 2};
  if (swapped) std::swap(sums[0], sums[1]);
  const std::size_t chunk = 64 * oracle::lanes_of<T>(kernel);
  std::vector<T> terms(std::size(sums) * chunk);
  for (std::size_t i = 0; i < std::size(sums); ++i) terms[i * chunk] = sums[i];
  return terms;
}

}  // namespace test::library
