#include "support/sparse.hpp"

#include <cfenv>
#include <numeric>

#include "samesum/driver/sparse.hpp"

namespace test::library {
namespace {

template <class T>
class SparseMatvec : public testing::Test {};
TYPED_TEST_SUITE(SparseMatvec, Precisions, );

template <class T>
void expect_oracles(const Sparse<T>& a, const std::vector<T>& x, Storage storage = {}) {
  for (const Mode mode : reproducible_modes) {
    const std::vector<T> expected = a.expected(mode, x);
    for (const Target target : all_targets()) {
      ASSERT_TRUE(same_bits(sparse_product(target, mode, a, x, storage), expected))
          << describe(target, mode) << ", " << a.rows() << " x " << a.columns;
    }
  }
}

template <class T>
Sparse<T> integer_sparse(Random& random, Rows kind, Index side) {
  return random_sparse<T>(random, kind, side, side,
                          [&] { return static_cast<T>(between(random, -2, 2)); });
}

TYPED_TEST(SparseMatvec, RandomSizesFollowTheOrder) {
  Random random(1);
  for (int trial = 0; trial < 24; ++trial) {
    const Index rows = trial < 20 ? between(random, 0, 200) : 2500;
    const Index columns = trial % 3 == 0 ? between(random, 1, 300) : rows + 1;
    expect_oracles(normal_sparse<TypeParam>(random, all_rows[trial % 4], rows, columns),
                   random_values<TypeParam>(random, columns, -8, 8),
                   {1 + trial / 4 % 3, trial % 5 < 3});
  }
}

TYPED_TEST(SparseMatvec, RowsOfEveryLengthFollowTheTree) {
  Random random(2);
  Sparse<TypeParam> a{1000};
  for (const Index count : {0, 1, 63, 64, 65, 128, 129, 64 * 7, 4096, 4097, 3, 64 * 4096 + 70}) {
    for (const TypeParam value : random_values<TypeParam>(random, count))
      a.add(between(random, 0, a.columns - 1), value);
    a.end_row();
  }
  expect_oracles(a, random_values<TypeParam>(random, a.columns));
}

TYPED_TEST(SparseMatvec, EmptyMatrices) {
  expect_oracles<TypeParam>({0}, {});
  expect_oracles<TypeParam>({0, std::vector<Index>(40, 0)}, {});
  expect_oracles<TypeParam>({2, {1, 1, 2}, {0, 1, 0}, {5, 6, 7}}, {1, 2});  // Two are unused.
}

TYPED_TEST(SparseMatvec, TiesAndZerosNeedNoFallback) {
  using T = TypeParam;
  Random random(3);
  for (const Rows kind : all_rows) {
    const Sparse<T> a = integer_sparse<T>(random, kind, 700);
    std::vector<T> x(700);
    for (T& value : x) value = 1 + std::numeric_limits<T>::epsilon() * between(random, 0, 3);
    expect_oracles(a, x);
    for (const Target target : all_targets()) {
      std::vector<T> y(700);
      EXPECT_EQ(SparseLibrary<T>::matvec(target, Mode::exact, a, x, y), 0);
    }
  }
}

// A certificate decides each leaf alone, and cannot decide their sum.
TYPED_TEST(SparseMatvec, TiesBetweenLeavesNeedNoFallback) {
  using T = TypeParam;
  constexpr T epsilon = std::numeric_limits<T>::epsilon();
  Sparse<T> a{128};
  for (int row = 0; row < 16; ++row, a.end_row()) {
    for (int j = 0; j < 128; ++j)
      a.add(j, j == 0 ? 1 + static_cast<T>(row) * epsilon : j < 64 ? 0 : epsilon / 128);
  }
  const std::vector<T> x(128, 1);
  expect_oracles(a, x);
  for (const Target target : all_targets()) {
    std::vector<T> y(16);
    EXPECT_EQ(SparseLibrary<T>::matvec(target, Mode::exact, a, x, y), 0);
  }
}

// Each row is a tie, and a last term that tips it, whose smallness lies in x or in the entry.
TYPED_TEST(SparseMatvec, BesideTies) {
  using T = TypeParam;
  constexpr T epsilon = std::numeric_limits<T>::epsilon();
  for (int depth = 1; depth < 125; depth += 2) {
    for (const bool is_in_x : {true, false}) {
      const T tip = std::ldexp(T{1}, -depth);
      Sparse<T> a{3};
      for (int row = 0; row < 16; ++row, a.end_row()) {
        a.add(0, 1);
        a.add(1, static_cast<T>(2 * row + 1));
        a.add(2, (is_in_x ? 1 : tip) * (row % 4 < 2 ? T{1} : T{-1}));
      }
      expect_oracles<T>(a, {1 + epsilon, 1, is_in_x ? tip : 1});
      expect_oracles<T>(a, {1, 1 + epsilon, is_in_x ? tip : 1});
    }
  }
}

TYPED_TEST(SparseMatvec, OverflowUnderflowAndCancellationFallBack) {
  using T = TypeParam;
  constexpr int top = std::numeric_limits<T>::max_exponent - 4;
  Random random(4);
  for (const Rows kind : all_rows) {
    const Sparse<T> a = integer_sparse<T>(random, kind, 300);
    const std::vector<T> few = random_values<T>(random, 6, -top, top);
    std::vector<T> x(300);
    for (T& value : x) value = few[between(random, 0, 5)];
    expect_oracles(a, x);
    for (T& value : x) value = between(random, 0, 3) == 0 ? 1 : std::numeric_limits<T>::max();
    expect_oracles(a, x);
    expect_oracles(normal_sparse<T>(random, kind, 300, 300),
                   random_values<T>(random, 300, -top - 25, -top));
  }
  const Sparse<T> a{3, {0, 3}, {0, 1, 2}, {1, 1, -1}};
  for (const Target target : all_targets()) {
    std::vector<T> y(1);
    const std::vector<T> x(3, std::numeric_limits<T>::max());
    EXPECT_EQ(SparseLibrary<T>::matvec(target, Mode::pairwise, a, x, y), 1);
    EXPECT_EQ(y[0], x[0]);
  }
}

TYPED_TEST(SparseMatvec, InfAndNanReachOnlyTheRowsThatHaveTheirColumns) {
  using T = TypeParam;
  using Limits = std::numeric_limits<T>;
  Random random(5);
  for (const Rows kind : all_rows) {
    Sparse<T> a = normal_sparse<T>(random, kind, 400, 900);
    for (std::size_t e = 0; e < a.values.size(); e += 9) a.values[e] = e % 2 == 0 ? T{0} : -T{0};
    std::vector<T> x = random_values<T>(random, 900);
    const T odd[] = {Limits::infinity(), -Limits::infinity(), Limits::quiet_NaN()};
    for (std::size_t i = 0; i < x.size(); i += 43) x[i] = odd[i % 3];
    expect_oracles(a, x);

    const std::vector<T> exact = a.expected(Mode::exact, x);
    for (const Target target : all_targets()) {
      const std::vector<T> y = sparse_product(target, Mode::naive, a, x);
      for (std::size_t i = 0; i < y.size(); ++i) {
        ASSERT_EQ(std::isnan(y[i]), std::isnan(exact[i])) << i;
        ASSERT_EQ(std::isinf(y[i]), std::isinf(exact[i])) << i;
      }
    }
  }
}

TYPED_TEST(SparseMatvec, NaiveAddsShortRowsFromLeftToRight) {
  Random random(6);
  for (const Rows kind : {Rows::banded, Rows::even}) {
    const auto a = normal_sparse<TypeParam>(random, kind, 100, 100);
    const auto x = random_values<TypeParam>(random, 100);
    for (const Target target : all_targets())
      EXPECT_TRUE(same_bits(sparse_product(target, Mode::naive, a, x), a.expected(Mode::naive, x)));
  }
}

TYPED_TEST(SparseMatvec, AlphaAndBeta) {
  using T = TypeParam;
  Random random(7);
  const Sparse<T> a = normal_sparse<T>(random, Rows::mixed, 250, 250);
  const std::vector<T> x = random_values<T>(random, 250);
  const std::vector<T> unread(250, std::numeric_limits<T>::quiet_NaN());
  const std::vector<T> old = random_values<T>(random, 250);
  const std::vector<T> sums = a.expected(Mode::kahan, x);
  for (const Scaling<T> by : {Scaling<T>{T{0.3F}, T{-1.7F}}, {0, 3}, {-2, 0}, {0, 0}}) {
    std::vector<T> expected;
    for (std::size_t i = 0; i < old.size(); ++i)
      expected.push_back(std::fma(by.alpha, sums[i], oracle::rounded_product(by.beta, old[i])) + 0);
    for (const Target target : all_targets()) {
      for (const Index gap : {1, 2}) {
        std::vector<T> y = by.beta == 0 ? unread : old;
        SparseLibrary<T>::matvec(target, Mode::kahan, a, by.alpha == 0 ? unread : x, y, by, {gap});
        EXPECT_TRUE(same_bits(y, expected)) << describe(target, Mode::kahan);
      }
    }
  }
}

TYPED_TEST(SparseMatvec, BlasIsExactOnIntegers) {
  using T = TypeParam;
  Random random(8);
  const Sparse<T> a = integer_sparse<T>(random, Rows::mixed, 200);
  std::vector<T> x(200);
  std::iota(x.begin(), x.end(), T{-70});
  std::vector<T> scaled = a.expected(Mode::exact, x);
  for (std::size_t i = 0; i < x.size(); ++i) scaled[i] = 2 * scaled[i] - x[i];
  for (const Target target : blas_targets()) {
    for (const Index gap : {1, 3}) {
      EXPECT_EQ(sparse_product(target, Mode::naive, a, x, {gap}), a.expected(Mode::exact, x));
      std::vector<T> y = x;
      SparseLibrary<T>::matvec(target, Mode::naive, a, x, y, {2, -1}, {gap});
      EXPECT_EQ(y, scaled);
    }
  }
}

TYPED_TEST(SparseMatvec, TheCallersRoundingModeChangesNothing) {
  Random random(9);
  const auto a = normal_sparse<TypeParam>(random, Rows::mixed, 200, 200);
  const auto x = random_values<TypeParam>(random, 200);
  for (const Target target : all_targets()) {
    std::fesetround(FE_UPWARD);
    const auto y = sparse_product(target, Mode::pairwise, a, x);
    std::fesetround(FE_TONEAREST);
    EXPECT_TRUE(same_bits(y, a.expected(Mode::pairwise, x)));
  }
}

TYPED_TEST(SparseMatvec, AMeasuringWorkspaceWritesNothingAndKnowsTheBytes) {
  using T = TypeParam;
  Random random(10);
  const Sparse<T> a = normal_sparse<T>(random, Rows::uneven, 200, 200);
  const std::vector<T> x = random_values<T>(random, 200);
  for (const Target target : all_targets()) {
    samesum::Workspace measuring = samesum::Workspace::measuring();
    samesum::Workspace real;
    std::vector<T> y = x;
    SparseLibrary<T>::matvec(target, Mode::exact, a, x, y, {}, {2}, &measuring);
    EXPECT_EQ(y, x);
    SparseLibrary<T>::matvec(target, Mode::exact, a, x, y, {}, {2}, &real);
    EXPECT_GT(real.bytes().host + real.bytes().device, 0U);
    EXPECT_EQ(measuring.bytes().host, real.bytes().host);
    EXPECT_EQ(measuring.bytes().device, real.bytes().device);
  }
}

TEST(SparseMatvecFromKokkosKernels, TakesACrsMatrix) {
  if (blas_targets().empty()) GTEST_SKIP() << "Kokkos Kernels is not built in";
  Random random(11);
  const auto a = normal_sparse<double>(random, Rows::mixed, 150, 170);
  const auto x = random_values<double>(random, 170);
  EXPECT_TRUE(same_bits(crs_matrix_product(a, x), a.expected(Mode::exact, x)));
}

TEST(SparseMatvecErrors, NameTheCauseAndThePlace) {
  const std::pair<Sparse<double>, std::string> cases[] = {
      {{2, {0, 1, 2}, {0, 2}, {1, 1}},
       "row 1 has an entry in column 2, and there are 2 columns, counted from 0"},
      {{2, {0, 1, 2}, {-1, 0}, {1, 1}},
       "row 0 has an entry in column -1, and there are 2 columns, counted from 0"},
      {{2, {0, 2, 1}, {0, 1}, {1, 1}}, "row start 2 is 1, which is less than the one before"},
      {{2, {0, 1, 3}, {0, 1}, {1, 1}}, "row start 2 is 3, and there are 2 entries, counted from 0"},
      {{2, {0, 1, 2}, {0, 1}, {1}}, "there are 2 column indices and 1 values"},
      {{-1}, "one process can hold 0 to 2147483647 columns, not -1"}};
  for (const Target target : all_targets()) {
    for (const auto& one : cases) {
      EXPECT_EQ(refusal_of([&] {
                  sparse_product(target, Mode::exact, one.first, {1.0, 1.0});
                }),
                "samesum::SparseMatrix: " + one.second);
    }
    EXPECT_EQ(refusal_of([&] {
                sparse_product<double>(target, Mode::exact, {3, {0, 0}}, {1.0});
              }),
              "samesum::matvec: the matrix takes an x of 3 elements and a y of 1, not 1 and 1");
  }
}

TEST(SparseMatvecWithoutKokkos, CountsFromOneInAnyIntegersWithNegativeStrides) {
  using namespace samesum::detail;
  const auto engine = host_sparse_engine<double>({});
  const std::int16_t starts[] = {1, 3, 4};
  const std::uint8_t columns[] = {200, 1, 2};
  const double values[] = {2, 3, 5};
  const SparsePlan<double> plan(
      "test", *engine, {200, Indices::of(starts, 3, 1), Indices::of(columns, 3, 1), {values, 3}});
  std::vector<double> x(200);
  std::iota(x.rbegin(), x.rend(), 1);
  std::vector<double> y(2);
  plan.matvec("test", *engine, Mode::exact, {1, {&x.back(), 200, -1}, 0, {&y.back(), 2, -1}});
  EXPECT_EQ(y, (std::vector<double>{10, 403}));
  EXPECT_EQ(refusal_of([&] {
              plan.matvec("test", *engine, Mode::exact, {1, {x.data(), 200}, 0, {x.data(), 2}});
            }),
            "test: x and y must be different arrays");
}

}  // namespace
}  // namespace test::library
