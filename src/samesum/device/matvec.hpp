#pragma once
// The kernels of matvec on a GPU. Each sums chunks of rows, and rows are numbered across a batch.

#include "samesum/core/accumulators/naive.hpp"
#include "samesum/device/lanes.hpp"
#include "samesum/device/outputs.hpp"
#include "samesum/order.hpp"

namespace samesum::detail {

template <class Acc, Real T>
struct RowChunks {
  static constexpr int lanes = order::matvec_lanes<T>;

  Matrices<const T> a;
  Matrices<const T> x;
  /// Without their data, each row is one chunk, and goes straight to the output.
  Nodes<Acc> nodes;
  DeferringOutput<T> output;

  [[nodiscard]] SAMESUM_INLINE Range columns_of(Index chunk) const {
    return Range{0, a.columns}.slice(chunk * order::matvec_chunk<T>, order::matvec_chunk<T>);
  }

  SAMESUM_INLINE void put(Index item, Index row, Index chunk, const Acc& sum) const {
    if (nodes.data == nullptr) {
      output.write({static_cast<int>(item), static_cast<int>(row), 0}, sum);
    } else {
      nodes.data[chunk * nodes.sums + item * a.rows + row] = sum;
    }
  }
};

/// Four slots take a chunk of a row, and their neighbours the same chunk of the next rows, so that
/// they share each load of x. It takes any strides, and is quickest on contiguous rows.
template <class Acc, Real T>
struct SumAlongRows {
  static constexpr int slots = 128;
  static constexpr int resident_teams = 4;
  static constexpr int slot_lanes = Wide<T>::count;
  static constexpr int chunk_slots = RowChunks<Acc, T>::lanes / slot_lanes;
  using Scratch = Exchange<Several<Acc, T>, slots>;

  RowChunks<Acc, T> work;

  [[nodiscard]] Index league() const {
    return ceil_div(work.nodes.sums * work.nodes.count * chunk_slots, slots);
  }

  template <class Member>
  SAMESUM_INLINE void operator()(const Member& team, Scratch& scratch) const {
    struct Place {
      Index item;
      Index row;
      Index chunk;
    };
    PerSlot<Place> places;
    PerSlot<Several<Acc, T>> lanes;
    each_slot<slots>(team, [&](int slot) {
      const Index number = (Index{team.league_rank()} * slots + slot) / chunk_slots;
      const Index row = number % work.nodes.sums;
      const Place at =
          places[slot] = {row / work.a.rows, row % work.a.rows, number / work.nodes.sums};
      const StridedArrays<T, 2> terms{{{&work.a[at.item](at.row, 0), work.x[at.item].data}},
                                      {work.a.column_stride, work.x.row_stride}};
      lanes[slot] = sum_lanes<Acc, RowChunks<Acc, T>::lanes, 8>(terms, work.columns_of(at.chunk),
                                                                slot % chunk_slots * slot_lanes);
    });
    scratch.template fold<chunk_slots>(team, lanes);
    each_slot<slots>(team, [&](int slot) {
      const Place at = places[slot];
      if (slot % chunk_slots != 0 || at.chunk >= work.nodes.count) return;
      fold_array<slot_lanes>(lanes[slot].at);
      work.put(at.item, at.row, at.chunk, lanes[slot].at[0]);
    });
  }
};

/// For contiguous columns. A slot takes one lane of a chunk for 16 bytes of rows, and its
/// neighbours the same lane of the next rows.
template <class Acc, Real T>
struct SumDownColumns {
  static constexpr int lanes = RowChunks<Acc, T>::lanes;
  static constexpr int resident_teams = 2;
  static constexpr int slot_rows = Wide<T>::count;
  static constexpr int lane_slots = team_slots / lanes;
  static constexpr int team_rows = lane_slots * slot_rows;
  using Scratch = Exchange<Several<Acc, T>, team_slots>;

  RowChunks<Acc, T> work;

  [[nodiscard]] Index league() const {
    return work.a.batch * ceil_div(work.a.rows, team_rows) * work.nodes.count;
  }

  template <class Member>
  SAMESUM_INLINE void operator()(const Member& team, Scratch& scratch) const {
    const auto down = static_cast<int>(ceil_div(work.a.rows, team_rows));
    const auto chunks = static_cast<int>(work.nodes.count);
    const int chunk = team.league_rank() / down % chunks;
    const int item = team.league_rank() / down / chunks;
    const auto rows_of = [&](int slot) {
      return Range{0, work.a.rows}.slice(
          Index{team.league_rank() % down} * team_rows + slot % lane_slots * slot_rows, slot_rows);
    };
    PerSlot<Several<Acc, T>> sums;
    each_slot<team_slots>(team, [&](int slot) {
      sums[slot] = sum_lane(work.a[item].with_rows(rows_of(slot)), work.x[item],
                            work.columns_of(chunk), slot / lane_slots);
    });
    scratch.template fold<lanes>(team, sums, lane_slots);
    each_slot<team_slots>(team, [&](int slot) {
      const Range rows = rows_of(slot);
      SAMESUM_UNROLL
      for (int i = 0; i < slot_rows; ++i) {
        if (slot < lane_slots && i < rows.count)
          work.put(item, rows.first + i, chunk, sums[slot].at[i]);
      }
    });
  }

 private:
  /// Adds `Depth` columns, and zeros in place of those from number `count` on. read(d) gives the
  /// rows' factors in column d.
  template <int Depth, class Read>
  SAMESUM_INLINE static void add_columns(Several<Acc, T>& sums, const T* x, Index x_step, int count,
                                         const Read& read) {
    Stage<T, 2, Depth * slot_rows> stage;
    unrolled<Depth>([&](int d) SAMESUM_INLINE_LAMBDA {
      const Wide<T> column = d < count ? read(d) : Wide<T>{};
      const T factor = d < count ? x[d * x_step] : T{0};
      SAMESUM_UNROLL
      for (int i = 0; i < slot_rows; ++i) {
        stage.factor[0][d * slot_rows + i] = column.at[i];
        stage.factor[1][d * slot_rows + i] = factor;
      }
    });
    add_in_turn(sums.at, stage);
  }

  SAMESUM_INLINE static Several<Acc, T> sum_lane(const Matrices<const T>& a,
                                                 const Matrices<const T>& x, Range columns,
                                                 int lane) {
    constexpr int depth = 8;
    const Index a_step = lanes * a.column_stride;
    const Index x_step = lanes * x.row_stride;
    Index in_a = (columns.first + lane) * a.column_stride;
    Index in_x = (columns.first + lane) * x.row_stride;
    int left = (static_cast<int>(columns.count) - lane + lanes - 1) / lanes;
    Several<Acc, T> sums{};
    if (a.rows == slot_rows && is_aligned(a.data) && a.column_stride % slot_rows == 0) {
      SAMESUM_KEEP_ROLLED
      for (; left >= depth; left -= depth, in_a += depth * a_step, in_x += depth * x_step) {
        add_columns<depth>(sums, x.data + in_x, x_step, depth,
                           [&](int d) { return wide_at(a.data + in_a + d * a_step); });
      }
    }
    SAMESUM_KEEP_ROLLED
    for (; left > 0; left -= 4, in_a += 4 * a_step, in_x += 4 * x_step) {
      add_columns<4>(sums, x.data + in_x, x_step, left, [&](int d) {
        Wide<T> column;
        SAMESUM_UNROLL
        for (int i = 0; i < slot_rows; ++i)
          column.at[i] = i < a.rows ? a.data[in_a + d * a_step + i] : T{0};
        return column;
      });
    }
    return sums;
  }
};

/// The baseline: one thread sums each row from left to right, as if it were one chunk.
template <Real T>
struct SumRowNaively {
  RowChunks<accumulators::Naive<T>, T> work;

  SAMESUM_INLINE void operator()(Index number) const {
    const Index item = number / work.a.rows;
    const Index row = number % work.a.rows;
    accumulators::Naive<T> sum{};
    for (Index j = 0; j < work.a.columns; ++j)
      sum.add_product(work.a[item](row, j), work.x[item](j, 0));
    work.put(item, row, 0, sum);
  }
};

}  // namespace samesum::detail
