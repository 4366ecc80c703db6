#include <map>

#include "samesum/core/pack.hpp"
#include "samesum/driver/sparse.hpp"
#include "support/sparse.hpp"

namespace test::library {
namespace {

template <class T>
class ScatterAdd : public testing::Test {};
TYPED_TEST_SUITE(ScatterAdd, Precisions, );

std::vector<Index> random_indices(Random& random, Index count, Index outputs, Index apart = 1) {
  std::vector<Index> index(count);
  for (Index& i : index) i = between(random, 0, (outputs - 1) / apart) * apart;
  return index;
}

template <class T>
void expect_mpfr(const std::vector<Index>& index, const std::vector<T>& values,
                 const std::vector<T>& old, Storage storage = {}) {
  std::map<Index, Terms<T>> terms;
  for (std::size_t i = 0; i < index.size(); ++i) terms[index[i]].a.push_back(values[i]);
  std::vector<T> expected = old;
  for (auto& [output, own] : terms) {
    own.a.push_back(old[output]);
    expected[output] = oracle::exact_sum(own);
  }
  for (const Target target : all_targets()) {
    std::vector<T> out = old;
    SparseLibrary<T>::scatter_add(target, index, values, out, storage);
    ASSERT_TRUE(same_bits(out, expected))
        << describe(target, Mode::exact) << ", " << index.size() << " terms into " << old.size();
  }
}

TYPED_TEST(ScatterAdd, RandomSizesEqualMpfr) {
  using T = TypeParam;
  Random random(1);
  for (int trial = 0; trial < 60; ++trial) {
    const Index count = between(random, 0, Index{1} << between(random, 0, 12));
    const Index outputs = between(random, 1, Index{1} << between(random, 0, 14));
    const int spread = trial % 2 * 60;
    expect_mpfr(random_indices(random, count, outputs),
                random_values<T>(random, count, -spread, spread), random_values<T>(random, outputs),
                {1 + trial % 3, trial % 5 < 3});
  }
}

TYPED_TEST(ScatterAdd, EveryThreadCountAndOrderOfManyTerms) {
  using T = TypeParam;
  Random random(2);
  constexpr Index count = 85'000;
  const std::vector<T> values = random_values<T>(random, count, -20, 20);
  // One output, shared tables, tables that must be joined, and outputs that are far apart.
  for (const Index outputs : {1, 1000, 200'000, 500'000}) {
    std::vector<Index> index = random_indices(random, count, outputs, 1 + outputs / 1500);
    const std::vector<T> old(outputs, 1);
    expect_mpfr(index, values, old);
    std::sort(index.begin(), index.end());
    expect_mpfr(index, values, old);
  }
}

TYPED_TEST(ScatterAdd, FewTermsInAHugeOutputComeOnceOrOften) {
  using T = TypeParam;
  Random random(6);
  constexpr Index outputs = 400'000;
  std::vector<Index> index = random_indices(random, 6000, outputs);
  for (std::size_t i = 3000; i < index.size(); ++i) index[i] = index[between(random, 0, 999)];
  std::shuffle(index.begin(), index.end(), random);
  expect_mpfr(index, random_values<T>(random, 6000, -20, 20), random_values<T>(random, outputs));
}

TYPED_TEST(ScatterAdd, TiesCancellationAndOverflow) {
  using T = TypeParam;
  using Limits = std::numeric_limits<T>;
  Random random(3);
  const std::vector<T> palettes[] = {{1, 1 + Limits::epsilon(), Limits::epsilon() / 2},
                                     {1, Limits::epsilon() / 2, Limits::denorm_min()},
                                     {1 + Limits::epsilon(), T{0x1p-31F} / 3, T{0x1p-70F} / 7},
                                     {Limits::max(), Limits::max() / 2, 1},
                                     {T{1e30F}, T{1e10F}, T{1e-10F}, T{1e-30F}},
                                     {0, Limits::denorm_min()}};
  for (const std::vector<T>& palette : palettes) {
    for (const Index outputs : {3, 500}) {
      std::vector<T> values(3000);
      for (T& value : values) {
        value = palette[between(random, 0, std::ssize(palette) - 1)] *
                (between(random, 0, 1) == 0 ? T{1} : T{-1});
      }
      expect_mpfr(random_indices(random, 3000, outputs), values, std::vector<T>(outputs, -T{0}));
    }
  }
}

TYPED_TEST(ScatterAdd, InfAndNanStayInTheirOutputsAndOthersKeepTheirBits) {
  using T = TypeParam;
  using Limits = std::numeric_limits<T>;
  Random random(4);
  const T odd[] = {Limits::infinity(), -Limits::infinity(), -Limits::quiet_NaN(), -T{0},
                   Limits::signaling_NaN()};
  for (const Index outputs : {2, 700, 30'000}) {
    std::vector<T> values = random_values<T>(random, 1500);
    for (std::size_t i = 0; i < values.size(); i += 7) values[i] = odd[between(random, 0, 4)];
    std::vector<T> old = random_values<T>(random, outputs);
    for (std::size_t i = 0; i < old.size(); i += 3) old[i] = odd[between(random, 0, 4)];
    expect_mpfr(random_indices(random, 1500, outputs), values, old);
  }
}

TYPED_TEST(ScatterAdd, AnOverflowIsNoInfinityAndANanWithFewBitsIsANan) {
  using T = TypeParam;
  constexpr T most = std::numeric_limits<T>::max();
  constexpr T inf = std::numeric_limits<T>::infinity();
  expect_mpfr<T>({0, 0, 0, 1, 1, 2, 2, 2}, {most, most, -inf, most, most, most, most, -most},
                 {0, -inf, 0});
  using Bits = samesum::detail::Bits<T>;
  expect_mpfr<T>({0}, {std::bit_cast<T>(std::bit_cast<Bits>(inf) + 1)}, {1});
}

TEST(ScatterAddMemory, FollowsTheTermsAndNotTheOutput) {
  Random random(5);
  for (const Target target : all_targets()) {
    std::vector<float> out(2'000'000);
    samesum::Workspace workspace;
    SparseLibrary<float>::scatter_add(target, random_indices(random, 100, std::ssize(out)),
                                      std::vector<float>(100, 1), out, {}, &workspace);
    EXPECT_LT(workspace.bytes().host + workspace.bytes().device, 20'000U);
  }
}

TEST(ScatterAddErrors, NameTheFirstBadTermAndWriteNothing) {
  for (const Target target : all_targets()) {
    for (const Index outputs : {3, 90'000}) {
      for (const Index bad : {outputs, Index{-1}}) {
        std::vector<Index> index(40'000, 2);
        index[30'001] = index[39'999] = bad;
        const std::vector<double> values(index.size(), 1);
        std::vector<double> out(outputs, 5);
        EXPECT_EQ(
            refusal_of([&] { SparseLibrary<double>::scatter_add(target, index, values, out); }),
            "samesum::scatter_add: term 30001 has the index " + std::to_string(bad) +
                ", and there are " + std::to_string(outputs) + " outputs, counted from 0");
        EXPECT_EQ(out, std::vector<double>(outputs, 5));
      }
    }
    std::vector<double> none;
    EXPECT_EQ(
        refusal_of([&] { SparseLibrary<double>::scatter_add(target, {0}, {1}, none); }),
        "samesum::scatter_add: term 0 has the index 0, and there are 0 outputs, counted from 0");
    EXPECT_EQ(refusal_of([&] {
                SparseLibrary<double>::scatter_add(target, {0, 0}, {1}, none);
              }),
              "samesum::scatter_add: there are 2 indices and 1 values");
  }
}

TEST(ScatterAddWithoutKokkos, CountsFromOne) {
  using namespace samesum::detail;
  const auto engine = host_sparse_engine<float>({});
  const int index[] = {2, 1, 2, 0};
  const float values[] = {1, 2, 4, 8};
  std::vector<float> out(2);
  scatter_add<float>("test", *engine, {Indices::of(index, 3, 1), {values, 3}, {out.data(), 2}});
  EXPECT_EQ(out, (std::vector<float>{2, 5}));
  EXPECT_EQ(refusal_of([&] {
              scatter_add<float>("test", *engine,
                                 {Indices::of(index, 4, 1), {values, 4}, {out.data(), 2}});
            }),
            "test: term 4 has the index 0, and there are 2 outputs, counted from 1");
  EXPECT_EQ(refusal_of([&] {
              scatter_add<float>("test", *engine,
                                 {Indices::of(index, 2, 1), {out.data(), 2}, {out.data(), 2}});
            }),
            "test: the values and the output must be different arrays");
}

}  // namespace
}  // namespace test::library
