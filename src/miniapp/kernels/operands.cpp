// Kernels that prepare operands, where they lie.

#include <limits>

#include "miniapp/kernels/cpu_kernels.hpp"
#include "miniapp/kernels/kernels.hpp"
#include "miniapp/kernels/runtime.hpp"
#include "miniapp/kernels/spaces.hpp"

namespace miniapp {

std::span<const patterns::Info> patterns::all() { return Table::infos; }

namespace operands {

using samesum::Range;

template <class Space, class Kernel>
void for_each(const char* label, const Space& space, Index count, const Kernel& kernel) {
  Kokkos::parallel_for(label, Kokkos::RangePolicy<Space, Kokkos::IndexType<Index>>(space, 0, count),
                       kernel);
  space.fence();
}

/// Moves the signs of 64 elements to a word, or back.
template <class T>
struct MoveSigns {
  using Bits = std::make_unsigned_t<samesum::simd::Bits<T>>;
  static constexpr int shift = 8 * sizeof(T) - 1;

  Bits* data;
  Index count;
  std::uint64_t* signs;
  bool restore;

  SAMESUM_INLINE void operator()(Index word) const {
    const Range mine = Range{0, count}.slice(64 * word, 64);
    Bits* const values = data + mine.first;
    std::uint64_t bits = restore ? signs[word] : 0;
    for (int i = 0; i < mine.count && !restore; ++i) bits |= std::uint64_t{values[i] >> shift} << i;
    for (int i = 0; i < mine.count; ++i) values[i] ^= static_cast<Bits>(bits >> i) << shift;
    signs[word] = bits;
  }
};

void move_signs(Backend backend, const Tensor& tensor, const Tensor& signs, bool restore) {
  with_precision(tensor.precision, [&](auto zero) {
    using Kernel = MoveSigns<decltype(zero)>;
    with_space(backend, [&](const auto& space) {
      for_each("miniapp::move_signs", space, signs.block.size(),
               Kernel{tensor.data<typename Kernel::Bits>(), tensor.block.size(),
                      signs.data<std::uint64_t>(), restore});
    });
  });
}

template <class T, class Space>
void generate(const Space& space, const Problem& problem, int operand, const Tensor& tensor) {
  const auto& [whole, first, count] = tensor.block;
  const Pattern pattern = problem.operand(operand).pattern;
  const patterns::Setting setting{problem.seed,
                                  operand,
                                  problem.operands(),
                                  {whole[0], whole[1], whole[2]},
                                  terms_axis(problem.kernel, operand),
                                  std::numeric_limits<T>::digits,
                                  std::numeric_limits<T>::min_exponent - 1};
  const PatternBlock<T> block{setting,
                              pattern.index,
                              pattern.parameter,
                              patterns::info_of(pattern.index).needs_normal,
                              {first[0], first[1], first[2]},
                              {count[0], count[1], count[2]},
                              tensor.strides[2] == 1,
                              tensor.data<T>()};
  if constexpr (is_host_space<Space>) {
    const ForEachPiece threads = space.concurrency() > 1 ? on_host_threads : on_this_thread;
    threads(tensor.block.size(), usual_piece / 8, [&](Index start, Index size) {
      samesum::simd::in_default_environment([&] { cpu_kernels<T>().generate(block, start, size); });
    });
  } else {
    for_each("miniapp::generate", space, tensor.block.size(), Generator<T, double, 1>{block});
  }
}

}  // namespace operands

void generate(Backend backend, const Problem& problem, int operand, const Tensor& tensor) {
  with_precision(tensor.precision, [&](auto zero) {
    with_space(backend, [&](const auto& space) {
      operands::generate<decltype(zero)>(space, problem, operand, tensor);
    });
  });
}

void without_signs(const Call& call, const std::function<void()>& use) {
  const auto take_signs = [&](const Tensor& tensor) {
    const Block words = Block::all_of({1, (tensor.block.size() + 63) / 64, 1});
    Tensor signs = allocate("signs", words, Precision::f64, Layout::right, tensor.on_device);
    operands::move_signs(call.backend, tensor, signs, false);
    return signs;
  };
  const Tensor of_a = take_signs(call.a);
  const Tensor of_b = take_signs(call.b);
  use();
  operands::move_signs(call.backend, call.a, of_a, true);
  operands::move_signs(call.backend, call.b, of_b, true);
}

}  // namespace miniapp
