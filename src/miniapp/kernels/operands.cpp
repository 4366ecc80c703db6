// Kernels that prepare operands, where they lie.

#include <limits>

#include "miniapp/kernels/kernels.hpp"
#include "miniapp/kernels/runtime.hpp"
#include "miniapp/kernels/spaces.hpp"
#include "miniapp/patterns/table.hpp"
#include "samesum/math/exponential.hpp"
#include "samesum/math/trigonometric.hpp"
#include "samesum/range.hpp"

namespace miniapp {

std::span<const patterns::Info> patterns::all() { return Table::infos; }

namespace operands {

using samesum::Range;
using samesum::detail::Teams;

/// Fills `Run` elements that are adjacent in memory. Normals are computed a pack V at a time.
template <class T, class V, int Run>
struct Generate {
  patterns::Setting setting;
  Pattern pattern;
  bool needs_normal;
  Index first[3];
  Index count[3];
  bool by_rows;
  T* data;

  SAMESUM_INLINE void operator()(Index run) const {
    const Range offsets = Range{0, count[0] * count[1] * count[2]}.slice(run * Run, Run);
    const Index length = by_rows ? count[2] : count[1];
    const Index lines = by_rows ? count[1] : count[2];
    Index along = offsets.first % length;
    Index line = offsets.first / length % lines;
    Index item = offsets.first / length / lines;
    Elements all;
    for (int i = 0; i < Run; ++i) {
      all.at[0][i] = first[0] + item;
      all.at[1][i] = first[1] + (by_rows ? line : along);
      all.at[2][i] = first[2] + (by_rows ? along : line);
      all.index[i] =
          (all.at[0][i] * setting.extents[1] + all.at[1][i]) * setting.extents[2] + all.at[2][i];
      if (++along < length) continue;
      along = 0;
      if (++line < lines) continue;
      line = 0;
      ++item;
    }
    for (int i = 0; i < Run; ++i) {
      const auto draw = patterns::Draw::at(setting.seed, setting.operand, all.index[i]);
      all.draw[0][i] = draw.first;
      all.draw[1][i] = draw.second;
    }
    if (needs_normal) draw_normals(all);
    patterns::Table::with(pattern.index, [&](auto chosen) {
      for (int i = 0; i < offsets.count; ++i) {
        const patterns::Element element{&setting,
                                        {all.at[0][i], all.at[1][i], all.at[2][i]},
                                        all.index[i],
                                        {all.draw[0][i], all.draw[1][i]},
                                        needs_normal ? all.normal[i] : 0};
        data[offsets.first + i] =
            static_cast<T>(decltype(chosen)::value(element, pattern.parameter));
      }
    });
  }

 private:
  /// The fields of a run's elements, each in an array of its own so that loops over them vectorise.
  struct Elements {
    Index at[3][Run];
    Index index[Run];
    std::uint64_t draw[2][Run];
    double normal[Run];
  };

  /// Box and Muller's transform. Each loop is short enough for a CPU to overlap its turns.
  SAMESUM_INLINE static void draw_normals(Elements& all) {
    using namespace samesum::detail;
    double* const radius = all.normal;
    double angle[Run];
    for (int i = 0; i < Run; ++i) {
      radius[i] = 1 - patterns::Draw::unit(all.draw[0][i]);
      angle[i] = patterns::Draw::unit(all.draw[1][i]) * 0x1.921fb54442d18p+1;
    }
    for (int i = 0; i < Run; i += width<V>) store(radius + i, unguarded::log(load<V>(radius + i)));
    for (int i = 0; i < Run; i += width<V>) store(angle + i, unguarded::cos(load<V>(angle + i)));
    for (int i = 0; i < Run; i += width<V>) {
      store(radius + i, samesum::detail::sqrt(load<V>(radius + i) * -2.0) * load<V>(angle + i));
    }
  }
};

/// Moves the signs of 64 elements to a word, or back.
template <class T>
struct MoveSigns {
  using Bits = std::make_unsigned_t<samesum::detail::Bits<T>>;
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
      Teams<std::remove_cvref_t<decltype(space)>>{space}.for_each(
          "miniapp::move_signs", signs.block.size(),
          Kernel{tensor.data<typename Kernel::Bits>(), tensor.block.size(),
                 signs.data<std::uint64_t>(), restore});
      space.fence();
    });
  });
}

template <class T, class Space>
void generate(const Space& space, const Problem& problem, int operand, const Tensor& tensor) {
  constexpr bool on_host = samesum::detail::runs_on_host<Space>;
  constexpr int run = on_host ? 64 : 1;
  using V = std::conditional_t<on_host, samesum::detail::Pack<double>, double>;
  const auto& [whole, first, count] = tensor.block;
  const Pattern pattern = (operand == 0 ? problem.a : problem.b).pattern;
  const patterns::Setting setting{problem.seed,
                                  operand,
                                  problem.operands(),
                                  {whole[0], whole[1], whole[2]},
                                  operand == 0 && has_matrices(problem.kernel) ? 2 : 1,
                                  std::numeric_limits<T>::digits,
                                  std::numeric_limits<T>::min_exponent - 1};
  const Generate<T, V, run> kernel{setting,
                                   pattern,
                                   patterns::info_of(pattern.index).needs_normal,
                                   {first[0], first[1], first[2]},
                                   {count[0], count[1], count[2]},
                                   tensor.strides[2] == 1,
                                   tensor.data<T>()};
  Teams<Space>{space}.for_each("miniapp::generate",
                               samesum::detail::ceil_div(tensor.block.size(), run), kernel);
  space.fence();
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
    const Block words = Block::all_of({1, samesum::detail::ceil_div(tensor.block.size(), 64), 1});
    Tensor signs = allocate("signs", words, Precision::f64, Layout::right, tensor.on_device);
    operands::move_signs(call.target.backend, tensor, signs, false);
    return signs;
  };
  const Tensor of_a = take_signs(call.a);
  const Tensor of_b = take_signs(call.b);
  use();
  operands::move_signs(call.target.backend, call.a, of_a, true);
  operands::move_signs(call.target.backend, call.b, of_b, true);
}

}  // namespace miniapp
