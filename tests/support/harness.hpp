#pragma once
// Runs the compiled kernels on test data, on every target that this build has.

#include <bit>
#include <random>
#include <sstream>
#include <string>
#include <vector>

#include <gtest/gtest.h>

#include "miniapp/kernels/kernels.hpp"
#include "miniapp/kernels/runtime.hpp"
#include "support/exact.hpp"

namespace test {

using namespace miniapp;
using oracle::Terms;
using Random = std::mt19937_64;
using Precisions = testing::Types<float, double>;

inline constexpr Mode reproducible_modes[] = {Mode::pairwise, Mode::kahan, Mode::doubled,
                                              Mode::exact};

template <class T>
inline constexpr Precision precision_of = sizeof(T) == 4 ? Precision::f32 : Precision::f64;

inline std::string describe(Target target, Mode mode) {
  return name_of(mode) + " on " + name_of(target.backend) + (target.team_size > 0 ? " teams" : "");
}

template <class T>
testing::AssertionResult same_bits(T actual, T expected) {
  using Bits = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;
  if (std::bit_cast<Bits>(actual) == std::bit_cast<Bits>(expected))
    return testing::AssertionSuccess();
  std::ostringstream text;
  text << std::hexfloat << actual << " is not " << expected;
  return testing::AssertionFailure() << text.str();
}

/// A host array that a kernel can use wherever it runs. The gaps between its elements hold NaN.
template <class T>
class Operand {
 public:
  /// `values` are in row-major order. `gap` spreads the fastest axis, and `padding` the next.
  Operand(const std::vector<T>& values, Triple extents, Layout layout = Layout::right,
          Index gap = 1, Index padding = 0)
      : extents_(extents) {
    const Index line = extents[layout == Layout::right ? 2 : 1] * gap + padding;
    const Index item = line * extents[layout == Layout::right ? 1 : 2] + padding;
    strides_ = layout == Layout::right ? Triple{item, line, gap} : Triple{item, gap, line};
    memory_ = allocate("test", Block::all_of({1, extents[0] * item, 1}), precision_of<T>);
    std::fill_n(memory_.data<T>(), memory_.block.size(), std::numeric_limits<T>::quiet_NaN());
    for (std::size_t i = 0; i < values.size(); ++i) element(static_cast<Index>(i)) = values[i];
  }

  Tensor on(Backend backend) {
    in_use_ = is_device(backend)
                  ? allocate("test", memory_.block, memory_.precision, Layout::right, true)
                  : memory_;
    copy(memory_, in_use_);
    return {Block::all_of(extents_), strides_, memory_.precision, in_use_.on_device,
            in_use_.storage};
  }

  /// What the kernel left, in row-major order. It must not have written to the gaps.
  std::vector<T> values() {
    copy(in_use_, memory_);
    std::vector<T> all;
    for (Index i = 0; i < Block::all_of(extents_).size(); ++i)
      all.push_back(std::exchange(element(i), std::numeric_limits<T>::quiet_NaN()));
    EXPECT_TRUE(std::all_of(memory_.data<T>(), memory_.data<T>() + memory_.block.size(),
                            [](T x) { return std::isnan(x); }));
    return all;
  }

 private:
  T& element(Index i) {
    return memory_
        .data<T>()[i / extents_[2] / extents_[1] * strides_[0] +
                   i / extents_[2] % extents_[1] * strides_[1] + i % extents_[2] * strides_[2]];
  }

  Triple extents_;
  Triple strides_{};
  Tensor memory_;
  Tensor in_use_;
};

template <class T>
T run_scalar(Call call) {
  call.result = allocate("result", {}, precision_of<T>);
  execute(call);
  return *call.result.data<T>();
}

/// A sum, or with `is_dot` a dot product, with `gap` between elements.
template <class T>
T run_terms(Target target, Mode mode, const Terms<T>& terms, bool is_dot, Index gap = 1,
            const Partition* partition = nullptr) {
  Operand<T> a(terms.a, {1, std::ssize(terms.a), 1}, Layout::left, gap);
  Operand<T> b(terms.b, {1, std::ssize(terms.b), 1}, Layout::left, gap);
  Call call;
  call.target = target;
  call.kernel = is_dot ? Kernel::dot : Kernel::sum;
  call.mode = mode;
  call.a = a.on(target.backend);
  call.b = b.on(target.backend);
  call.partition = partition;
  return run_scalar<T>(call);
}

template <class T>
T run_integral(Target target, Mode mode, const Integral& integral, Index n,
               const Partition* partition = nullptr) {
  Call call;
  call.target = target;
  call.kernel = Kernel::integrate;
  call.mode = mode;
  call.integral = &integral;
  call.points = n;
  call.partition = partition;
  return run_scalar<T>(call);
}

inline Index between(Random& random, Index least, Index most) {
  return std::uniform_int_distribution<Index>(least, most)(random);
}

/// Normal values, scaled by powers of two from `lowest` to `highest`.
template <class T>
std::vector<T> random_values(Random& random, Index count, int lowest = 0, int highest = 0) {
  std::normal_distribution<T> normal;
  std::vector<T> values(static_cast<std::size_t>(count));
  for (T& x : values)
    x = std::ldexp(normal(random), static_cast<int>(between(random, lowest, highest)));
  return values;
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

}  // namespace test
