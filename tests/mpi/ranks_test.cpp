// Every rank draws the same data and the same cuts, and checks its own part against the oracles.

#include <algorithm>

#include "miniapp/formula/parser.hpp"
#include "miniapp/kernels/partition.hpp"
#include "samesum/mpi/allreduce.hpp"
#include "samesum/mpi/grid.hpp"
#include "support/products.hpp"

namespace test {
namespace {

const auto& rank_in = samesum::wire::rank_in;

int ranks() { return samesum::wire::size_of(MPI_COMM_WORLD); }

Share grid_of(int rows) {
  Share share;
  share.grid_rows = rows;
  share.grid_columns = ranks() / rows;
  return share;
}

/// The CPU's engines, and the last target: a device, or the GPU's kernels on the host.
std::vector<Target> some_targets() { return {all_targets().front(), all_targets().back()}; }

template <class T>
class Ranks : public testing::Test {};
TYPED_TEST_SUITE(Ranks, Precisions, );

/// Cuts that are anywhere, on or next to chunk borders, or all within one chunk.
std::vector<Index> random_cuts(Random& random, Index n, int kind) {
  std::vector<Index> cuts{0, n};
  for (int rank = 1; rank < ranks(); ++rank) {
    const Index anywhere = between(random, 0, n);
    const Index choices[] = {anywhere, anywhere / 8192 * 8192,
                             anywhere / 8192 * 8192 + between(random, -1, 1),
                             n / 2 + between(random, 0, 9), cuts.back()};
    cuts.push_back(std::clamp<Index>(choices[kind < 4 ? kind : between(random, 0, 4)], 0, n));
  }
  std::sort(cuts.begin(), cuts.end());
  return cuts;
}

TYPED_TEST(Ranks, SumAndDotDoNotDependOnTheCuts) {
  using T = TypeParam;
  const Partition partition(MPI_COMM_WORLD, grid_of(1));
  const auto rank = static_cast<std::size_t>(rank_in(MPI_COMM_WORLD));
  Random random(1);
  int trial = 0;
  for (const Index n : {0, 1, 3, 100, 4096, 8193, 16'384, 70'001}) {
    const bool is_dot = ++trial % 2 == 0;
    Terms<T> terms{random_values<T>(random, n, -10, 10), random_values<T>(random, is_dot ? n : 0)};
    if (n == 100) terms.a[99] = std::numeric_limits<T>::infinity();
    if (n == 16'384) terms.a.back() = -(terms.a.front() = T{0x1p120});
    for (const Mode mode : reproducible_modes) {
      const T expected = oracle::expected_sum(mode, terms, Kernel::sum);
      for (int kind = 0; kind < 6; ++kind) {
        const std::vector<Index> cuts = random_cuts(random, n, kind);
        Terms<T> mine{{terms.a.begin() + cuts[rank], terms.a.begin() + cuts[rank + 1]}};
        if (is_dot) mine.b.assign(terms.b.begin() + cuts[rank], terms.b.begin() + cuts[rank + 1]);
        for (const Target target : some_targets()) {
          EXPECT_TRUE(same_bits(run_terms(target, mode, mine, is_dot, 1, &partition), expected))
              << describe(target, mode) << ", n = " << n << ", cuts " << to_string(cuts);
        }
      }
    }
  }
}

TYPED_TEST(Ranks, IntegralsAreThoseOfOneRank) {
  const Partition partition(MPI_COMM_WORLD, grid_of(1));
  for (const char* text : {"4 / (1 + x*x)", "1e30 * (x - 0.5)"}) {
    const Integral integral{formula::parse(text), {0, 0}, {1, 1}, "", {}};
    for (const Index n : {1, 3, 8192, 100'003}) {
      for (const Mode mode : reproducible_modes) {
        for (const Target target : some_targets()) {
          EXPECT_TRUE(same_bits(run_integral<TypeParam>(target, mode, integral, n, &partition),
                                run_integral<TypeParam>(target, mode, integral, n)))
              << n;
        }
      }
    }
  }
}

template <class T>
std::vector<T> block_of(const std::vector<T>& matrix, Index width, samesum::Range rows,
                        samesum::Range columns) {
  std::vector<T> block;
  for (Index i = rows.first; i < rows.end(); ++i)
    block.insert(block.end(), matrix.begin() + i * width + columns.first,
                 matrix.begin() + i * width + columns.end());
  return block;
}

TYPED_TEST(Ranks, GemmOnEveryGrid) {
  using T = TypeParam;
  Random random(2);
  for (const auto& [m, n, k] : {Triple{1, 1, 1}, Triple{2, 3, 0}, Triple{0, 3, 2},
                                Triple{3, 2, 1103}, Triple{23, 19, 331}}) {
    auto p = Product<T>::normal(random, Kernel::gemm, 1, m, n, k);
    // Only the first rows fall back, so that some ranks have nothing to repair.
    auto cancelling = p;
    make_cancelling(cancelling);
    std::copy_n(cancelling.a.begin(), std::min<Index>(m, 2) * k, p.a.begin());
    p.b = cancelling.b;
    for (const Mode mode : {Mode::naive, Mode::pairwise, Mode::kahan, Mode::doubled, Mode::exact}) {
      const std::vector<T> expected = p.expected(mode);
      for (int grid_rows = 1; grid_rows <= ranks(); ++grid_rows) {
        if (ranks() % grid_rows != 0) continue;
        const Partition partition(MPI_COMM_WORLD, grid_of(grid_rows));
        const samesum::mpi::Grid& g = partition.grid();
        const Index a_terms = g.columns_of(k).count;
        const Index b_terms = g.rows_of(k).count;
        Way<T> way = random_way<T>(random);
        for (const Target target : some_targets()) {
          Operand<T> a(block_of(p.a, k, g.rows_of(m), g.columns_of(k)),
                       {1, g.rows_of(m).count, a_terms}, way.layouts[0], way.gap, way.padding);
          Operand<T> b(block_of(p.b, n, g.rows_of(k), g.columns_of(n)),
                       {1, b_terms, g.columns_of(n).count}, way.layouts[1], way.gap, way.padding);
          Operand<T> c({}, {1, g.rows_of(m).count, g.columns_of(n).count}, way.layouts[2]);
          Call call{target,
                    Kernel::gemm,
                    mode,
                    a.on(target.backend),
                    b.on(target.backend),
                    c.on(target.backend),
                    nullptr,
                    0,
                    &partition,
                    1,
                    0,
                    {{64, 4, 128, 11, 9}}};
          execute(call);
          EXPECT_TRUE(same_bits(c.values(), block_of(expected, n, g.rows_of(m), g.columns_of(n))))
              << describe(target, mode) << ", " << p.shape();
        }
      }
    }
  }
}

TYPED_TEST(Ranks, MatvecWithItsColumnsSplit) {
  using T = TypeParam;
  const Partition partition(MPI_COMM_WORLD, grid_of(1));
  Random random(3);
  for (const Index k : {0, 3, 1025, 20'011}) {
    auto p = Product<T>::normal(random, Kernel::matvec, 1, 3, 1, k);
    if (k == 1025) make_cancelling(p);
    const samesum::Range columns =
        samesum::Range{0, k}.share(rank_in(MPI_COMM_WORLD), ranks(), 4096 / sizeof(T));
    const Product<T> mine{Kernel::matvec,
                          1,
                          3,
                          1,
                          columns.count,
                          block_of(p.a, k, {0, 3}, columns),
                          block_of(p.b, 1, columns, {0, 1})};
    for (const Mode mode : reproducible_modes) {
      Way<T> way = random_way<T>(random);
      way.call.partition = &partition;
      for (const Target target : some_targets())
        EXPECT_TRUE(same_bits(run_product(target, mode, mine, way).values, p.expected(mode)))
            << describe(target, mode) << k;
    }
  }
}

TYPED_TEST(Ranks, OneRanksMistakeIsThrownOnAll) {
  using T = TypeParam;
  const Partition partition(MPI_COMM_WORLD, grid_of(1));
  const bool is_last = rank_in(MPI_COMM_WORLD) == ranks() - 1;
  const Terms<T> terms{{1, 2}, is_last ? std::vector<T>{1} : std::vector<T>{1, 2}};
  EXPECT_THROW(run_terms(some_targets()[0], Mode::exact, terms, true, 1, &partition),
               std::invalid_argument);
  if (ranks() == 1) return;
  Way<T> way;
  way.call.partition = &partition;
  for (const Kernel kernel : {Kernel::matvec, Kernel::gemm}) {
    EXPECT_THROW(
        run_product(some_targets()[0], Mode::exact, Product<T>{kernel, 1, 1, 1, 1, {1}, {1}}, way),
        std::invalid_argument);
  }
}

TYPED_TEST(Ranks, AllreduceIsExactForAnyDecomposition) {
  using T = TypeParam;
  Random random(4);
  const Terms<T> terms{random_values<T>(random, 500, -100, 100)};
  samesum::ExactAccumulator<T> mine;
  for (const T x : terms.a) {
    if (between(random, 0, ranks() - 1) == rank_in(MPI_COMM_WORLD)) mine += x;
  }
  EXPECT_TRUE(same_bits(samesum::mpi::allreduce(MPI_COMM_WORLD, mine), oracle::exact_sum(terms)));

  const std::vector<T> all = random_values<T>(random, Index{3000} * ranks(), -30, 30);
  std::vector<T> values = block_of(all, 3000, {rank_in(MPI_COMM_WORLD), 1}, {0, 3000});
  samesum::mpi::allreduce(MPI_COMM_WORLD, std::span(values));
  for (const Index i : {0, 1024, 2999})
    EXPECT_TRUE(same_bits(values[static_cast<std::size_t>(i)],
                          oracle::exact_sum<T>({block_of(all, 3000, {0, ranks()}, {i, 1})})));
}

}  // namespace
}  // namespace test
