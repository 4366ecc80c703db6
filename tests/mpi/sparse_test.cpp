// Every rank draws the same matrix and the same cuts, and checks its own rows against the oracles.

#include "support/sparse.hpp"

#include <numeric>

#include "samesum/mpi/grid.hpp"
#include "samesum/mpi/sparse_plan.hpp"

namespace test::library {
namespace {

using samesum::Range;

template <class T>
class SparseOnRanks : public testing::Test {};
TYPED_TEST_SUITE(SparseOnRanks, Precisions, );

struct World {
  samesum::detail::Ranks ranks{MPI_COMM_WORLD};
  samesum::mpi::Grid grid{MPI_COMM_WORLD, {ranks.size(), 1}};

  /// Cuts fall on few places, so some pieces are empty.
  Range random_piece(Random& random, Index n) const {
    std::vector<Index> cuts{0, n};
    for (int rank = 1; rank < ranks.size(); ++rank) cuts.push_back(between(random, 0, 7) * n / 7);
    std::sort(cuts.begin(), cuts.end());
    return {cuts[ranks.rank()], cuts[ranks.rank() + 1] - cuts[ranks.rank()]};
  }
};

template <class T>
std::vector<T> piece_of(const std::vector<T>& whole, Range piece) {
  return {whole.begin() + piece.first, whole.begin() + piece.end()};
}

template <class T>
Sparse<T> rows_of(const Sparse<T>& a, Range rows, Index x_count) {
  return {x_count, piece_of(a.starts, {rows.first, rows.count + 1}), a.indices, a.values};
}

TYPED_TEST(SparseOnRanks, TheCutsChangeNothing) {
  using T = TypeParam;
  const World world;
  Random random(1);
  for (int trial = 0; trial < 8; ++trial) {
    const Index columns = trial < 4 ? 400 : between(random, 1, 500);
    Sparse<T> a = normal_sparse<T>(random, all_rows[trial % 4], 400, columns);
    std::vector<T> x = random_values<T>(random, columns);
    if (trial % 2 == 0) {  // Ties.
      for (T& value : a.values) value = std::round(value);
    }
    if (trial % 3 == 0) x[columns / 2] = std::numeric_limits<T>::infinity();
    const Range rows = world.random_piece(random, 400);
    const Range piece = trial < 4 ? rows : world.random_piece(random, columns);
    const Sparse<T> mine = rows_of(a, rows, piece.count);
    for (const Mode mode : {reproducible_modes[trial % 3], Mode::exact}) {
      for (const Target target : {all_targets().front(), all_targets().back()}) {
        EXPECT_TRUE(same_bits(sparse_product(target.on(world.grid), mode, mine, piece_of(x, piece),
                                             {1 + trial % 2, trial < 5}),
                              mine.expected(mode, x)))
            << describe(target, mode) << ", trial " << trial;
      }
    }
  }
}

TYPED_TEST(SparseOnRanks, AlphaAndBetaInExactAndBlas) {
  using T = TypeParam;
  const World world;
  Random random(2);
  const Sparse<T> a = random_sparse<T>(random, Rows::mixed, 200, 200,
                                       [&] { return static_cast<T>(between(random, -2, 2)); });
  std::vector<T> x(200);
  std::iota(x.begin(), x.end(), T{-70});
  const Range rows = world.random_piece(random, 200);
  const Sparse<T> mine = rows_of(a, rows, rows.count);
  std::vector<Target> targets = blas_targets();
  targets.push_back(all_targets().front());
  for (const T alpha : {T{2}, T{0}}) {
    std::vector<T> expected = mine.expected(Mode::exact, x);
    for (Index i = 0; i < rows.count; ++i) expected[i] = alpha * expected[i] - x[rows.first + i];
    for (const Target target : targets) {
      std::vector<T> y = piece_of(x, rows);
      SparseLibrary<T>::matvec(target.on(world.grid), Mode::exact, mine, piece_of(x, rows), y,
                               {alpha, -1});
      EXPECT_EQ(y, expected);
    }
  }
}

TEST(SparseOnRanksErrors, OneRanksMistakeThrowsOnAll) {
  const World world;
  const int size = world.ranks.size();
  const bool is_last = world.ranks.rank() == size - 1;
  const std::string where = size > 1 ? " (on rank " + std::to_string(size - 1) + ")" : "";
  const auto refusal = [&](Index column, std::size_t x_count) {
    return refusal_of([&] {
      sparse_product<double>(all_targets().front().on(world.grid), Mode::exact,
                             {1, {0, 1}, {column}, {1}}, std::vector<double>(x_count));
    });
  };
  EXPECT_EQ(refusal(is_last ? size : 0, 1),
            "samesum::mpi::SparseMatrix: row 0 has an entry in column " + std::to_string(size) +
                ", and there are " + std::to_string(size) + " columns, counted from 0" + where);
  EXPECT_EQ(refusal(0, is_last ? 2 : 1),
            "samesum::mpi::matvec: the matrix takes an x of 1 elements and a y of 1, not 2 and 1" +
                where);
}

TEST(SparseOnRanksTraffic, AProductTakesOneAgreementAndOneHalo) {
  using namespace samesum::detail;
  const World world;
  const int size = world.ranks.size();
  const auto engine = host_sparse_engine<double>({});
  constexpr int count = 1000;  // One row takes all of the next rank's piece.
  const int starts[] = {0, count};
  std::vector<int> columns(count);
  std::iota(columns.begin(), columns.end(), (world.ranks.rank() + 1) % size * count);
  const std::vector<double> x(count, world.ranks.rank());
  const std::vector<double> ones(count, 1);
  const SparsePlanOnRanks<double> plan(
      "test", MPI_COMM_WORLD, *engine,
      {count, Indices::of(starts, 2), Indices::of(columns.data(), count), {ones.data(), count}});
  double y = 0;
  samesum::mpi::traffic() = {};
  plan.matvec("test", *engine, Mode::exact, {1, {x.data(), count}, 0, {&y, 1}});
  EXPECT_EQ(y, (world.ranks.rank() + 1) % size * count);
  EXPECT_EQ(samesum::mpi::traffic().calls, size > 1 ? 2 : 0);
  EXPECT_EQ(samesum::mpi::traffic().bytes / 1000, size > 1 ? 8 : 0);
}

}  // namespace
}  // namespace test::library
