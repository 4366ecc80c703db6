#include "support/products.hpp"

namespace test::library {
namespace {

template <class T>
class Matrix : public testing::Test {};
TYPED_TEST_SUITE(Matrix, Precisions, );

template <class T>
void expect_all_modes(Random& random, const Product<T>& product) {
  for (const Mode mode : {Mode::naive, Mode::pairwise, Mode::kahan, Mode::doubled, Mode::exact}) {
    const std::vector<T> expected = product.expected(mode);
    for (const Target target : all_targets()) {
      // Threads may share a long row of a naive matvec.
      if (mode == Mode::naive && target.space != Target::Space::serial &&
          product.kernel == Kernel::matvec && product.k > 1000)
        continue;
      for (int way = 0; way < 2; ++way) {
        EXPECT_TRUE(
            same_bits(run_product(target, mode, product, random_way<T>(random)).values, expected))
            << describe(target, mode) << ", " << product.shape();
      }
    }
  }
}

TYPED_TEST(Matrix, MatvecFollowsTheOrderAroundEveryBlockSize) {
  Random random(1);
  for (Index block = 1; block <= 8192; block *= 2) {
    for (const Index size : {block - 1, block, block + 1}) {
      expect_all_modes(random, Product<TypeParam>::normal(random, Kernel::matvec, 1,
                                                          between(random, 1, 19), 1, size, 6));
      expect_all_modes(random, Product<TypeParam>::normal(random, Kernel::matvec, 1, size, 1,
                                                          between(random, 1, 19), 6));
    }
  }
}

TYPED_TEST(Matrix, MatvecWithEveryFewColumns) {
  Random random(9);
  for (Index columns = 1; columns <= 66; ++columns) {
    expect_all_modes(random, Product<TypeParam>::normal(random, Kernel::matvec, 2,
                                                        between(random, 33, 64), 1, columns, 6));
  }
}

TYPED_TEST(Matrix, MatvecWithEveryFewRows) {
  Random random(10);
  for (Index rows = 1; rows <= 70; ++rows) {
    expect_all_modes(random, Product<TypeParam>::normal(random, Kernel::matvec, 1, rows, 1,
                                                        between(random, 65, 3300), 6));
  }
}

TYPED_TEST(Matrix, MatvecWithFewLongRows) {
  Random random(2);
  for (const Index rows : {1, 3})
    expect_all_modes(random,
                     Product<TypeParam>::normal(random, Kernel::matvec, 1, rows, 1, 100'003));
}

TYPED_TEST(Matrix, MatvecFollowsTheOrderWhenStreamingFromMemory) {
  Random random(11);
  for (const Index row_bytes : {1100, 9100}) {
    const auto p = Product<TypeParam>::normal(random, Kernel::matvec, 1, 8'500'000 / row_bytes, 1,
                                              row_bytes / Index{sizeof(TypeParam)});
    for (const Mode mode : {Mode::kahan, Mode::exact}) {
      const std::vector<TypeParam> expected = p.expected(mode);
      for (const Layout layout : {Layout::right, Layout::left})
        EXPECT_TRUE(same_bits(
            run_product(all_targets()[0], mode, p, Way<TypeParam>{{layout}}).values, expected));
    }
  }
}

TYPED_TEST(Matrix, GemmFollowsTheOrderAroundEveryBlockSize) {
  Random random(3);
  const auto few = [&] { return between(random, 1, 7); };
  for (Index block = 1; block <= 2048; block *= 2) {
    for (const Index size : {block - 1, block, block + 1}) {
      expect_all_modes(random,
                       Product<TypeParam>::normal(random, Kernel::gemm, 1, few(), few(), size, 6));
      if (block > 1024) continue;
      expect_all_modes(random,
                       Product<TypeParam>::normal(random, Kernel::gemm, 1, size, few(), few(), 6));
      expect_all_modes(random,
                       Product<TypeParam>::normal(random, Kernel::gemm, 1, few(), size, few(), 6));
    }
  }
}

// These go unpacked or take either register tile, with every ragged edge.
TYPED_TEST(Matrix, GemmOfSmallShapes) {
  Random random(14);
  for (Index n = 1; n <= 52; ++n) {
    expect_all_modes(
        random, Product<TypeParam>::normal(random, Kernel::gemm, 1 + n % 2, between(random, 1, 18),
                                           n, between(random, 1, 70), 6));
  }
}

// Up to four rows of few terms go unpacked at any width, and through several blocks.
TYPED_TEST(Matrix, GemmOfThinShapes) {
  Random random(16);
  for (Index side = 2; side <= 5; ++side) {
    for (const Index depth : {3, 28, 29}) {
      const Index length = between(random, 2100, 2200);
      const bool is_wide = (side + depth) % 2 == 0;
      expect_all_modes(random,
                       Product<TypeParam>::normal(random, Kernel::gemm, 1, is_wide ? side : length,
                                                  is_wide ? length : side, depth));
    }
  }
}

// Small items go to the engine together, so each cell must find its own operands again.
TYPED_TEST(Matrix, ItemsOfABatchFallBackApart) {
  using T = TypeParam;
  Random random(15);
  Product<T> batch{Kernel::gemm, 9, 5, 7, 11};
  Index cancelling = 0;
  for (Index i = 0; i < batch.batch; ++i) {
    auto item = Product<T>::normal(random, Kernel::gemm, 1, batch.m, batch.n, batch.k);
    if (i % 3 == 1) {
      make_cancelling(item);
      cancelling += batch.m * batch.n;
    }
    // Whole numbers cancel to zeros, which only the second stage decides.
    for (auto* values : {&item.a, &item.b}) {
      for (T& x : *values) x = i % 3 == 2 ? std::round(x) : x;
    }
    batch.a.insert(batch.a.end(), item.a.begin(), item.a.end());
    batch.b.insert(batch.b.end(), item.b.begin(), item.b.end());
  }
  const std::vector<T> expected = batch.expected(Mode::exact);
  for (const Target target : all_targets()) {
    const Outputs<T> outputs = run_product(target, Mode::exact, batch, random_way<T>(random));
    EXPECT_TRUE(same_bits(outputs.values, expected)) << describe(target, Mode::exact);
    EXPECT_EQ(outputs.fallbacks, cancelling) << describe(target, Mode::exact);
  }
}

TYPED_TEST(Matrix, GemmLargeEnoughForEveryThread) {
  Random random(4);
  expect_all_modes(random, Product<TypeParam>::normal(random, Kernel::gemm, 1, 101, 67, 131));
  expect_all_modes(random, Product<TypeParam>::normal(random, Kernel::gemm, 1, 5, 113, 1229));
}

TYPED_TEST(Matrix, BatchesEqualTheirItems) {
  Random random(5);
  for (const Kernel kernel : {Kernel::matvec, Kernel::gemm}) {
    for (const Index batch : {0, 2, 7})
      expect_all_modes(random, Product<TypeParam>::normal(random, kernel, batch, 23, 11, 307));
    expect_all_modes(random, Product<TypeParam>::normal(
                                 random, kernel, kernel == Kernel::gemm ? 31 : 1009, 3, 2, 5));
  }
}

TYPED_TEST(Matrix, BlockSizesChangeNoBits) {
  Random random(6);
  auto product = Product<TypeParam>::normal(random, Kernel::gemm, 1, 37, 29, 1099, 6);
  for (const bool cancels : {false, true}) {
    if (cancels) make_cancelling(product);
    for (const Mode mode : {Mode::naive, Mode::pairwise, Mode::kahan, Mode::doubled, Mode::exact}) {
      const auto expected = product.expected(mode);
      for (int trial = 0; trial < (cancels ? 2 : 6); ++trial) {
        auto way = random_way<TypeParam>(random);
        const Index slab = Index{64} << between(random, 0, 5);
        samesum::Workspace workspace;
        way.workspace = &workspace;
        workspace.blocking = {slab, between(random, 1, 40), slab << between(random, 0, 2),
                              between(random, 9, 40), between(random, 9, 40)};
        for (const Target target : all_targets())
          EXPECT_TRUE(same_bits(run_product(target, mode, product, way).values, expected))
              << describe(target, mode);
      }
    }
  }
}

// Cancelling data takes every buffer that a call can: by one method if the sample cancels too, and
// by the other if its first row does not.
TYPED_TEST(Matrix, AMeasuringWorkspaceGivesTheBytesThatACallTakes) {
  using T = TypeParam;
  Random random(13);
  for (const Kernel kernel : {Kernel::matvec, Kernel::gemm}) {
    for (const auto& [m, n, k] :
         {Triple{5, 3, 11}, Triple{270, 260, 11}, Triple{40, 30, 2101}, Triple{3, 2, 20'001}}) {
      auto p = Product<T>::normal(random, kernel, 1, m, n, k);
      make_cancelling(p);
      auto but_first_row = p;
      std::fill_n(but_first_row.a.begin(), k - 1, 0);
      for (const Target target : all_targets()) {
        for (const Mode mode : {Mode::naive, Mode::kahan, Mode::exact}) {
          Way<T> way = random_way<T>(random);
          way.before.assign(static_cast<std::size_t>(p.m * p.n), 7);
          samesum::Workspace measuring = samesum::Workspace::measuring();
          way.workspace = &measuring;
          EXPECT_EQ(run_product(target, mode, p, way).values, way.before);
          samesum::Workspace real;
          way.workspace = &real;
          run_product(target, mode, p, way);
          if (target.space != Target::Space::teams) run_product(target, mode, but_first_row, way);
          const std::size_t measured = measuring.bytes().host + measuring.bytes().device;
          const std::size_t taken = real.bytes().host + real.bytes().device;
          EXPECT_LE(taken, measured) << describe(target, mode) << ", " << p.shape();
          if (mode == Mode::exact) {
            EXPECT_GE(4 * taken, measured) << describe(target, mode) << ", " << p.shape();
          }
        }
      }
    }
  }
}

TYPED_TEST(Matrix, InvalidBlockSizesAreRefused) {
  Way<TypeParam> way;
  samesum::Workspace workspace;
  way.workspace = &workspace;
  workspace.blocking = {96, 96, 1024, 64, 64};
  EXPECT_THROW(run_product(all_targets()[0], Mode::exact,
                           Product<TypeParam>{Kernel::gemm, 1, 1, 1, 1, {2}, {3}}, way),
               std::invalid_argument);
}

TYPED_TEST(Matrix, AlphaAndBetaRoundAsDocumented) {
  using T = TypeParam;
  Random random(7);
  for (const Kernel kernel : {Kernel::matvec, Kernel::gemm}) {
    auto product = Product<T>::normal(random, kernel, 1, 29, 31, 77);
    make_cancelling(product);  // Outputs that fall back must still see the old values.
    for (const Mode mode : reproducible_modes) {
      for (const T beta : {T{0}, T{-0.3}}) {
        auto way = random_way<T>(random);
        way.scaling.alpha = T{1.7};
        way.scaling.beta = beta;
        if (beta != 0) way.before = random_values<T>(random, product.m * product.n);
        std::vector<T> expected = product.expected(mode);
        for (std::size_t i = 0; i < expected.size(); ++i)
          expected[i] = std::fma(T{1.7}, expected[i], beta == 0 ? 0 : beta * way.before[i]);
        for (const Target target : all_targets())
          EXPECT_TRUE(same_bits(run_product(target, mode, product, way).values, expected))
              << describe(target, mode);
      }
    }
  }
}

TYPED_TEST(Matrix, AlphaZeroReadsNoOperand) {
  using T = TypeParam;
  const T nan = std::numeric_limits<T>::quiet_NaN();
  Way<T> way;
  way.scaling.alpha = 0;
  way.scaling.beta = 2;
  way.before = {21};
  for (const Kernel kernel : {Kernel::matvec, Kernel::gemm}) {
    for (const Target target : all_targets())
      EXPECT_EQ(run_product(target, Mode::exact, Product<T>{kernel, 1, 1, 1, 1, {nan}, {nan}}, way)
                    .values[0],
                42);
  }
}

// Small integers make every order exact.
TYPED_TEST(Matrix, BlasIsRightInEveryLayout) {
  if (blas_targets().empty()) GTEST_SKIP() << "Kokkos Kernels is not built in";
  Random random(8);
  for (int trial = 0; trial < 80; ++trial) {
    auto product = Product<TypeParam>::normal(
        random, trial % 2 == 0 ? Kernel::gemm : Kernel::matvec, between(random, 1, 2),
        between(random, 0, 9), between(random, 0, 9), between(random, 0, 9));
    for (auto* values : {&product.a, &product.b}) {
      for (TypeParam& x : *values) x = static_cast<TypeParam>(between(random, -9, 9));
    }
    for (const Target target : blas_targets()) {
      EXPECT_EQ(run_product(target, Mode::naive, product, random_way<TypeParam>(random)).values,
                product.expected(Mode::exact))
          << product.shape();
    }
  }
}

TYPED_TEST(Matrix, MergesKeepTheirSides) {
  Random random(12);
  for (const Kernel kernel : {Kernel::matvec, Kernel::gemm}) {
    for (const bool swapped : {false, true}) {
      const auto row = overflowing_one_way<TypeParam>(kernel, swapped);
      Product<TypeParam> p{
          kernel, 1, 2, 1, std::ssize(row), row, std::vector<TypeParam>(row.size(), 1)};
      p.a.insert(p.a.end(), row.begin(), row.end());
      for (const Target target : all_targets()) {
        for (int trial = 0; trial < 6; ++trial) {
          const auto outputs = run_product(target, Mode::kahan, p, random_way<TypeParam>(random));
          EXPECT_TRUE(same_bits(outputs.values, p.expected(Mode::kahan)))
              << describe(target, Mode::kahan) << ", " << p.shape();
        }
      }
    }
  }
}

}  // namespace
}  // namespace test::library
