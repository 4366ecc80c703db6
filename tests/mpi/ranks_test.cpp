// Every rank draws the same data and the same cuts, and checks its own part against the oracles.

#include <algorithm>

#include "samesum/mpi/allreduce.hpp"
#include "samesum/mpi/grid.hpp"
#include "support/products.hpp"

namespace test::library {
namespace {

using samesum::mpi::Grid;

int ranks() { return samesum::detail::Ranks(MPI_COMM_WORLD).size(); }
int my_rank() { return samesum::detail::Ranks(MPI_COMM_WORLD).rank(); }

Grid grid_of(int rows) { return {MPI_COMM_WORLD, {rows, ranks() / rows}}; }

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
  const Grid grid = grid_of(1);
  const auto rank = static_cast<std::size_t>(my_rank());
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
          EXPECT_TRUE(same_bits(run_terms(target.on(grid), mode, mine, is_dot), expected))
              << describe(target, mode) << ", n = " << n << ", cuts "
              << testing::PrintToString(cuts);
          if (kind > 0) continue;
          EXPECT_TRUE(
              same_bits(Library<T>::reduce_functor(target.on(grid), mode, mine, is_dot), expected));
        }
      }
    }
  }
}

TYPED_TEST(Ranks, IntegralsAreThoseOfOneRank) {
  const Grid grid = grid_of(1);
  for (const Integrand integrand : {Integrand::pi, Integrand::cancelling}) {
    for (const Index n : {1, 3, 8192, 100'003}) {
      for (const Mode mode : reproducible_modes) {
        for (const Target target : some_targets()) {
          EXPECT_TRUE(same_bits(Library<TypeParam>::integrate(target.on(grid), mode, integrand, n),
                                Library<TypeParam>::integrate(target, mode, integrand, n)))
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

template <class T>
Outputs<T> run_my_block(Target target, Mode mode, const Product<T>& p, const Way<T>& way) {
  const Grid& g = *target.grid;
  const auto mine = [&](const std::vector<T>& whole, Index rows, Index columns, Layout layout) {
    return Operand<T>(
        whole.empty() ? whole : block_of(whole, columns, g.rows_of(rows), g.columns_of(columns)),
        {1, g.rows_of(rows).count, g.columns_of(columns).count}, layout, way.gap, way.padding);
  };
  Operand<T> c = mine({}, p.m, p.n, way.layouts[2]);
  const Index fallbacks =
      Library<T>::multiply(target, mode, Kernel::gemm, mine(p.a, p.m, p.k, way.layouts[0]),
                           mine(p.b, p.k, p.n, way.layouts[1]), c, way.scaling, way.workspace);
  return {c.values(), fallbacks};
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
        const Grid grid = grid_of(grid_rows);
        samesum::Workspace workspace;
        workspace.blocking = {64, 4, 128, m < 4 ? 2 : 11, m < 4 ? 2 : 9};
        Way<T> way = random_way<T>(random);
        way.workspace = &workspace;
        for (const Target target : some_targets()) {
          EXPECT_TRUE(same_bits(run_my_block(target.on(grid), mode, p, way).values,
                                block_of(expected, n, grid.rows_of(m), grid.columns_of(n))))
              << describe(target, mode) << ", " << p.shape();
        }
      }
    }
  }
}

// Row 1 is in no rank's sample, and a certificate would decide it.
TYPED_TEST(Ranks, GemmSkipsACertificateThatWouldFailOnEveryRank) {
  using T = TypeParam;
  Random random(5);
  const Grid grid = grid_of(ranks() % 2 == 0 ? 2 : 1);
  auto p = Product<T>::normal(random, Kernel::gemm, 1, 257 * grid.shape().rows - 1,
                              256 * grid.shape().columns + 1, 11);
  make_cancelling(p);
  std::fill_n(&p.a_at(1, 0), p.k - 1, 0);
  const Outputs<T> mine = run_my_block(some_targets()[0].on(grid), Mode::exact, p, {});
  EXPECT_EQ(mine.fallbacks, std::ssize(mine.values));
  const samesum::Range rows = grid.rows_of(p.m);
  const samesum::Range columns = grid.columns_of(p.n);
  for (Index i = 0; i < std::ssize(mine.values); i += 37) {
    const Index output = (rows.first + i / columns.count) * p.n + columns.first + i % columns.count;
    ASSERT_TRUE(
        same_bits(mine.values[static_cast<std::size_t>(i)], oracle::exact_sum(p.terms_of(output))));
  }
}

TYPED_TEST(Ranks, MatvecWithItsColumnsSplit) {
  using T = TypeParam;
  const Grid grid = grid_of(1);
  Random random(3);
  for (const Index k : {0, 3, 1025, 20'011}) {
    auto p = Product<T>::normal(random, Kernel::matvec, 1, 3, 1, k);
    if (k == 1025) make_cancelling(p);
    const samesum::Range columns = samesum::Range{0, k}.share(my_rank(), ranks(), 4096 / sizeof(T));
    const Product<T> mine{Kernel::matvec,
                          1,
                          3,
                          1,
                          columns.count,
                          block_of(p.a, k, {0, 3}, columns),
                          block_of(p.b, 1, columns, {0, 1})};
    for (const Mode mode : reproducible_modes) {
      const Way<T> way = random_way<T>(random);
      for (const Target target : some_targets())
        EXPECT_TRUE(
            same_bits(run_product(target.on(grid), mode, mine, way).values, p.expected(mode)))
            << describe(target, mode) << k;
    }
  }
}

TYPED_TEST(Ranks, OneRanksMistakeIsThrownOnAll) {
  using T = TypeParam;
  const Grid grid = grid_of(1);
  const bool is_last = my_rank() == ranks() - 1;
  const Terms<T> terms{{1, 2}, is_last ? std::vector<T>{1} : std::vector<T>{1, 2}};
  const Target target = some_targets()[0].on(grid);
  EXPECT_THROW(run_terms(target, Mode::exact, terms, true), std::invalid_argument);
  EXPECT_THROW(Library<T>::integrate(target, Mode::exact, Integrand::pi, is_last ? 0 : 9),
               std::invalid_argument);
  Random random(6);
  const auto p = Product<T>::normal(random, Kernel::gemm, 1, 9, 9, 9);
  samesum::Workspace workspace;
  workspace.blocking.slab_depth = is_last ? 96 : 128;
  EXPECT_THROW(run_my_block(target, Mode::exact, p, {.workspace = &workspace}),
               std::invalid_argument);
  EXPECT_THROW(grid_of(is_last ? ranks() + 1 : 1), std::invalid_argument);
  if (ranks() == 1) return;

  EXPECT_THROW(grid_of(is_last ? ranks() : 1), std::invalid_argument);
  EXPECT_THROW(Library<T>::integrate(target, Mode::exact, Integrand::pi, is_last ? 8 : 9),
               std::invalid_argument);
  EXPECT_THROW(run_my_block(target, is_last ? Mode::naive : Mode::exact, p, {}),
               std::invalid_argument);
  EXPECT_THROW(run_my_block(target, Mode::exact, p, {.scaling = {is_last ? T{0} : T{1}}}),
               std::invalid_argument);
  for (const Kernel kernel : {Kernel::matvec, Kernel::gemm}) {
    EXPECT_THROW(run_product(target, Mode::exact, Product<T>{kernel, 1, 1, 1, 1, {1}, {1}}),
                 std::invalid_argument);
  }
  std::vector<T> values(is_last ? 2 : 1);
  EXPECT_THROW(samesum::mpi::allreduce(MPI_COMM_WORLD, std::span(values)), std::invalid_argument);
}

TYPED_TEST(Ranks, AllreduceIsExactForAnyDecomposition) {
  using T = TypeParam;
  Random random(4);
  const Terms<T> terms{random_values<T>(random, 500, -100, 100)};
  samesum::ExactAccumulator<T> mine;
  for (const T x : terms.a) {
    if (between(random, 0, ranks() - 1) == my_rank()) mine += x;
  }
  EXPECT_TRUE(same_bits(samesum::mpi::allreduce(MPI_COMM_WORLD, mine), oracle::exact_sum(terms)));

  const std::vector<T> all = random_values<T>(random, Index{3000} * ranks(), -30, 30);
  std::vector<T> values = block_of(all, 3000, {my_rank(), 1}, {0, 3000});
  samesum::mpi::allreduce(MPI_COMM_WORLD, std::span(values));
  for (const Index i : {0, 1024, 2999})
    EXPECT_TRUE(same_bits(values[static_cast<std::size_t>(i)],
                          oracle::exact_sum<T>({block_of(all, 3000, {0, ranks()}, {i, 1})})));
}

}  // namespace
}  // namespace test::library
