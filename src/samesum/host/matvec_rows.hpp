#pragma once
// Matvec's inner loop for contiguous rows. x is contiguous too, or has a stride of 0 and holds a
// chunk of its one value. Packs run along each row, and hold its lanes.

#include <algorithm>
#include <bit>

#include "samesum/core/lanes.hpp"
#include "samesum/core/matrices.hpp"
#include "samesum/core/tree.hpp"
#include "samesum/host/leaves.hpp"
#include "samesum/host/tuning.hpp"
#include "samesum/order.hpp"

namespace samesum::detail::inline SAMESUM_TARGET {

/// A row has `Lanes` lanes, which only a certified accumulator may change.
template <class Acc, Real T, int Lanes = order::matvec_lanes<T>>
class AlongRows {
 public:
  /// Leaves row i's sum in lane i % width of pack i / width.
  static void sum(const Matrices<const T> a, const Matrices<const T> x, Packed<Acc>* sums) {
    const Index done =
        a.columns <= chunk && a.rows >= width<V> ? sum_short_rows(a, x.data, sums) : 0;
    sum_rows<fitting>(a.with_rows({done, a.rows}), x, sums + done / width<V>);
  }

  /// The same, for a matrix that comes from main memory.
  static void stream(const Matrices<const T> a, const Matrices<const T> x, Packed<Acc>* sums) {
    const Index row_bytes = a.columns * Index{sizeof(T)};
    if (row_bytes <= tuning::matvec_short_row) return sum(a, x, sums);
    // Memory is quickest in long streams. So long rows are cut into bands, each read in order.
    const Index band = row_bytes >= tuning::matvec_long_line ? a.rows / width<V> : 0;
    for (Index i = 0; i < band; ++i) {
      Packed<Acc> totals;
      sum_rows<streams>({&a(i, 0), width<V>, a.columns, band * a.row_stride, 1}, x, &totals);
      for (int l = 0; l < width<V>; ++l) {
        const Index row = i + l * band;
        set_lane(sums[row / width<V>], static_cast<int>(row % width<V>), lane_of(totals, l));
      }
    }
    sum_rows<streams>(a.with_rows({band * width<V>, a.rows}), x, sums + band);
  }

 private:
  using V = Word<Packed<Acc>>;
  static constexpr int chunk = order::leaf_terms * Lanes;
  static constexpr int packs = Lanes / width<V>;
  static constexpr int chunks_per_pass = tuning::matvec_chunks_per_pass;
  // Memory wants several rows at a time more than their sums need to stay in registers.
  static constexpr int streams = smaller(width<V>, tuning::row_streams);
  static constexpr int fitting = std::clamp<int>(
      std::bit_floor(unsigned{tuning::vector_registers * 3 / 4 / (packs * word_count<Acc>)}), 1,
      streams);

  /// One chunk of as many rows as a pack has lanes, each folded into one pack.
  using Patch = Packed<Acc>[width<V>];

  template <int Together>
  SAMESUM_NOINLINE static void sum_rows(const Matrices<const T> a, const Matrices<const T> x,
                                        Packed<Acc>* sums) {
    const Index chunks = ceil_div(a.columns, chunk);
    for (Index row = 0; row < a.rows; row += width<V>, ++sums) {
      Packed<Acc> kept[highest_level];
      for (Index first = 0; first < chunks; first += chunks_per_pass) {
        const Range pass = Range{0, chunks}.slice(first, chunks_per_pass);
        Patch patches[chunks_per_pass];
        sum_patches<Together>(a.block({row, width<V>}, {first * chunk, pass.count * chunk}),
                              &x(first * chunk, 0), x.row_stride, patches);
        for (Index c = first; c < pass.end(); ++c) {
          Packed<Acc> node = fold_packs<width<V>>(patches[c - first]);
          const bool is_last = c == chunks - 1;
          const int level = climb(c, is_last, [&](int below) { merge_left(node, kept[below]); });
          assign(is_last ? *sums : kept[level], node);
        }
      }
    }
  }

  /// Whole packs of rows of one chunk, each in registers throughout. Returns how many rows that is.
  SAMESUM_NOINLINE static Index sum_short_rows(const Matrices<const T> a, const T* x,
                                               Packed<Acc>* sums) {
    Index row = 0;
    for (; row + width<V> <= a.rows; row += width<V>) {
      Patch patch;
      unrolled<width<V> / fitting>([&](int i) SAMESUM_INLINE_LAMBDA {
        sum_chunk<fitting>(&a(row + i * fitting, 0), a.row_stride, x, a.columns,
                           patch + i * fitting);
      });
      assign(*sums++, fold_packs<width<V>>(patch));
    }
    return row;
  }

  /// Fills a patch for each chunk of up to a pack of rows.
  template <int Together>
  SAMESUM_HOST_INLINE static void sum_patches(const Matrices<const T>& a, const T* x,
                                              Index x_stride, Patch* patches) {
    Index row = 0;
    const auto take = [&]<int Rows>(std::integral_constant<int, Rows>) SAMESUM_INLINE_LAMBDA {
      for (; row + Rows <= a.rows; row += Rows) {
        for (Index j = 0; j < a.columns; j += chunk) {
          sum_chunk<Rows>(&a(row, j), a.row_stride, x + j * x_stride,
                          smaller<Index>(a.columns - j, chunk), patches[j / chunk] + row);
        }
      }
    };
    take(std::integral_constant<int, Together>{});
    if constexpr (Together > 1) take(std::integral_constant<int, 1>{});
    for (; row < width<V>; ++row) {
      for (Index j = 0; j < a.columns; j += chunk) assign(patches[j / chunk][row], Packed<Acc>{});
    }
  }

  template <int Rows>
  SAMESUM_HOST_INLINE static void sum_chunk(const T* a, Index row_stride, const T* x, Index columns,
                                            Packed<Acc>* unfolded) {
    Packed<Acc> sums[Rows * packs];
    sum_leaves(sums, [&](auto& leaves, auto first) SAMESUM_INLINE_LAMBDA {
      add_columns<Rows>(a, row_stride, x, columns, leaves, first);
    });
    SAMESUM_UNROLL
    for (int r = 0; r < Rows; ++r) {
      fold_array<packs>(sums + r * packs);
      assign(unfolded[r], sums[r * packs]);
    }
  }

  template <int Rows, class Leaf, class First>
  SAMESUM_HOST_INLINE static void add_columns(const T* a, Index row_stride, const T* x,
                                              Index columns, Leaf (&leaves)[Rows * packs],
                                              First first) {
    const T* const end = x + columns;
    // A second pass over a chunk leaves memory free to bring the next.
    constexpr bool is_second = takes_two_passes<Packed<Acc>> && !First::is_first;
    constexpr Index ahead = is_second ? chunk * Index{sizeof(T)} : tuning::row_distance;
    // Sums that outnumber the registers take two steps for each visit to memory.
    constexpr int steps = Rows > fitting ? 2 : 1;
    if (columns >= Lanes) add_steps<1, Rows>(a, row_stride, x, ahead, leaves, first);
    while (steps > 1 && end - x >= Index{steps} * Lanes)
      add_steps<steps, Rows>(a, row_stride, x, ahead, leaves, AddProduct{});
    while (end - x >= Lanes) add_steps<1, Rows>(a, row_stride, x, ahead, leaves, AddProduct{});
    unrolled<packs>([&](int p) SAMESUM_INLINE_LAMBDA {
      const auto count = static_cast<int>(smaller<Index>(end - x - p * width<V>, width<V>));
      if (count <= 0) return;
      const V from_x = load_first<V>(x + p * width<V>, count);
      unrolled<Rows>([&](int r) SAMESUM_INLINE_LAMBDA {
        if (p == 0) prefetch(a + r * row_stride, 4 * tuning::prefetch_distance);
        leaves[r * packs + p].add_product(load_first<V>(a + r * row_stride + p * width<V>, count),
                                          from_x);
      });
    });
  }

  /// A step gives each lane one term. Moves a and x past them.
  template <int Steps, int Rows, class Leaf, class Add>
  SAMESUM_HOST_INLINE static void add_steps(const T*& a, Index row_stride, const T*& x, Index ahead,
                                            Leaf (&leaves)[Rows * packs], Add add) {
    unrolled<packs * Steps>([&](int turn) SAMESUM_INLINE_LAMBDA {
      const int p = turn / Steps;
      const int j = turn % Steps * Lanes + p * width<V>;
      const V from_x = load<V>(x + j);
      unrolled<Rows>([&](int r) SAMESUM_INLINE_LAMBDA {
        if (turn % Steps % packs == p) prefetch(a + r * row_stride + j, ahead);
        add(leaves[r * packs + p], load<V>(a + r * row_stride + j), from_x);
      });
    });
    a += Steps * Lanes;
    x += Steps * Lanes;
  }
};

}  // namespace samesum::detail::inline SAMESUM_TARGET
