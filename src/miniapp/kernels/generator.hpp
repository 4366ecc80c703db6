#pragma once
// Generates operands from their patterns, on a CPU or a device.

#include "miniapp/model/shape.hpp"
#include "miniapp/patterns/table.hpp"
#include "samesum/math/exponential.hpp"
#include "samesum/math/trigonometric.hpp"
#include "samesum/range.hpp"

namespace miniapp {

/// A dense block of an operand, and the pattern that fills it.
template <class T>
struct PatternBlock {
  patterns::Setting setting;
  int pattern;  // its place in the table
  double parameter;
  bool needs_normal;
  Index first[3];
  Index count[3];
  bool by_rows;
  T* data;
};

inline namespace SAMESUM_TARGET {

/// Fills up to `Run` elements that are adjacent in memory. Normals are computed a pack V at a time.
template <class T, class V, int Run>
struct Generator {
  PatternBlock<T> block;

  SAMESUM_INLINE void operator()(Index offset) const { fill({offset, 1}); }

  SAMESUM_INLINE void fill(samesum::Range offsets) const {
    const Index* const first = block.first;
    const Index* const count = block.count;
    const bool by_rows = block.by_rows;
    const patterns::Setting& setting = block.setting;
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
    if (block.needs_normal) draw_normals(all);
    patterns::Table::with(block.pattern, [&](auto chosen) {
      for (int i = 0; i < offsets.count; ++i) {
        const patterns::Element element{&setting,
                                        {all.at[0][i], all.at[1][i], all.at[2][i]},
                                        all.index[i],
                                        {all.draw[0][i], all.draw[1][i]},
                                        block.needs_normal ? all.normal[i] : 0};
        block.data[offsets.first + i] =
            static_cast<T>(decltype(chosen)::value(element, block.parameter));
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
    using namespace samesum::simd;
    namespace unguarded = samesum::math::unguarded;
    double* const radius = all.normal;
    double angle[Run];
    for (int i = 0; i < Run; ++i) {
      radius[i] = 1 - patterns::Draw::unit(all.draw[0][i]);
      angle[i] = patterns::Draw::unit(all.draw[1][i]) * 0x1.921fb54442d18p+1;
    }
    for (int i = 0; i < Run; i += width<V>) store(radius + i, unguarded::log(load<V>(radius + i)));
    for (int i = 0; i < Run; i += width<V>) store(angle + i, unguarded::cos(load<V>(angle + i)));
    for (int i = 0; i < Run; i += width<V>) {
      store(radius + i, samesum::simd::sqrt(load<V>(radius + i) * -2.0) * load<V>(angle + i));
    }
  }
};

}  // namespace SAMESUM_TARGET
}  // namespace miniapp
