#pragma once
// The inner loop of GEMM on a GPU: a team's tile of sums, and a step of its factors in scratch.

#include "samesum/core/accumulators/plain.hpp"
#include "samesum/device/warps.hpp"

namespace samesum::detail {

/// Each slot holds as many sums as let two sets of their subtrees fit its registers. Slots form
/// groups of 8 by 4, in which neighbours read neighbouring 16 bytes. For doubles, that is also how
/// the matrix instruction holds its sums.
template <class Running, class Subtree = Running>
struct Tile {
  using W = Word<Running>;
  static constexpr int wide = Wide<W>::count;

  static constexpr int slot_rows = sizeof(Running) == 4 ? 8 : 4;
  static constexpr int slot_columns = sizeof(Subtree) <= 8 ? 8 : 4;
  static constexpr int groups_across = sizeof(Subtree) == 8 ? 2 : 4;
  static constexpr int rows = team_slots / 32 / groups_across * 8 * slot_rows;
  static constexpr int columns = groups_across * 4 * slot_columns;
  static constexpr int step = 16;  // terms in scratch at a time
  static constexpr bool suits_matrix_unit = std::is_same_v<Running, accumulators::Plain<double>>;

  /// The padding spreads the matrix instruction's four terms over the banks.
  template <int Lines>
  using Factors = Wide<W>[step][(Lines + 4) / wide];

  struct Step {
    Factors<rows> a;
    Factors<columns> b;
  };

  template <class Acc>
  struct Of {
    Acc at[slot_rows][slot_columns];
  };

  template <class F>
  SAMESUM_INLINE static void for_outputs(const F& f) {
    SAMESUM_UNROLL
    for (int i = 0; i < slot_rows; ++i) {
      SAMESUM_UNROLL
      for (int j = 0; j < slot_columns; ++j) f(i, j);
    }
  }

  SAMESUM_INLINE static int row_of(int slot, int i) {
    return run_of_rows(slot, i) * wide + i % wide;
  }
  SAMESUM_INLINE static int column_of(int slot, int j) {
    return run_of_columns(slot, j) * wide + j % wide;
  }

  /// Starts this slot's share of the copy of a step of lines, whose terms are `stride` apart.
  template <int Lines>
  SAMESUM_INLINE static void fetch(int slot, const W* from, Index stride, Factors<Lines>& to) {
    constexpr unsigned across = Lines / wide;
    const unsigned term = static_cast<unsigned>(slot) / across;
    const unsigned run = static_cast<unsigned>(slot) % across;
    SAMESUM_UNROLL
    for (unsigned k = 0; k < step; k += team_slots / across)
      start_copy(to[term + k][run], wide_at(from + (term + k) * stride + run * wide));
  }

  /// Adds the step's products to each sum, in the order of their terms.
  SAMESUM_INLINE static void add(const Step& factors, int slot, Of<Running>& sums,
                                 [[maybe_unused]] bool uses_matrix_unit) {
#ifdef SAMESUM_MATRIX_INSTRUCTION
    if constexpr (suits_matrix_unit) {
      if (uses_matrix_unit) return add_on_matrix_unit(factors, slot, sums);
    }
#endif
    SAMESUM_KEEP_ROLLED
    for (int first = 0; first < step; first += terms_unrolled) {
      SAMESUM_UNROLL
      for (int k = 0; k < terms_unrolled; ++k) add_term(factors, first + k, slot, sums);
    }
  }

 private:
#ifdef __CUDA_ARCH__  // HIP would spill.
  static constexpr int terms_unrolled = sizeof(Running) == 4 ? step : 4;
#else
  static constexpr int terms_unrolled = 1;
#endif

  SAMESUM_INLINE static void add_term(const Step& factors, int k, int slot, Of<Running>& sums) {
    Wide<W> a[slot_rows / wide];
    Wide<W> b[slot_columns / wide];
    SAMESUM_UNROLL
    for (int i = 0; i < slot_rows; i += wide) a[i / wide] = factors.a[k][run_of_rows(slot, i)];
    SAMESUM_UNROLL
    for (int j = 0; j < slot_columns; j += wide)
      b[j / wide] = factors.b[k][run_of_columns(slot, j)];
    for_outputs([&](int i, int j) {
      sums.at[i][j].add_product(a[i / wide].at[i % wide], b[j / wide].at[j % wide]);
    });
  }

  SAMESUM_INLINE static int run_of_rows(int slot, int i) {
    return (slot / 32 / groups_across * (slot_rows / wide) + i / wide) * 8 + slot % 32 / 4;
  }
  SAMESUM_INLINE static int run_of_columns(int slot, int j) {
    return (slot / 32 % groups_across * (slot_columns / wide) + j / wide) * 4 + slot % 4;
  }

#ifdef SAMESUM_MATRIX_INSTRUCTION
  /// A slot's neighbouring rows stand for the instruction's rows g and g + 8.
  __device__ __forceinline__ static void add_on_matrix_unit(const Step& factors, int slot,
                                                            Of<Running>& sums) {
    const int first_column = column_of(slot / 32 * 32, 0) + slot % 32 / 4;
    SAMESUM_UNROLL
    for (int first = 0; first < step; first += 8) {
      const int k = first + slot % 4;
      double b[slot_columns / 2][2];
      SAMESUM_UNROLL
      for (int j = 0; j < slot_columns / 2; ++j) {
        b[j][0] = reinterpret_cast<const double*>(factors.b[k])[first_column + 8 * j];
        b[j][1] = reinterpret_cast<const double*>(factors.b[k + 4])[first_column + 8 * j];
      }
      SAMESUM_UNROLL
      for (int i = 0; i < slot_rows; i += 2) {
        const Wide<double> early = factors.a[k][run_of_rows(slot, i)];
        const Wide<double> late = factors.a[k + 4][run_of_rows(slot, i)];
        SAMESUM_UNROLL
        for (int j = 0; j < slot_columns; j += 2) {
          cuda::add_matrix_product(sums.at[i][j].sum, sums.at[i][j + 1].sum, sums.at[i + 1][j].sum,
                                   sums.at[i + 1][j + 1].sum, early.at, late.at, b[j / 2]);
        }
      }
    }
  }
#endif
};

}  // namespace samesum::detail
