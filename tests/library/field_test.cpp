#include "support/fields.hpp"

namespace test::library {
namespace {

template <class T>
class Field : public testing::Test {};
TYPED_TEST_SUITE(Field, Precisions, );

constexpr Triple shapes[] = {{1, 1, 1},   {0, 3, 2},    {3, 1, 5},    {2, 0, 2},   {7, 9, 11},
                             {1, 300, 4}, {2, 3, 2500}, {1100, 2, 9}, {5, 67, 131}};

template <class T, class Check>
void for_random_fields(std::uint64_t seed, const Check& check) {
  Random random(seed);
  for (const Triple& shape : shapes) {
    for (int kind = 0; kind < 4; ++kind) {
      SCOPED_TRACE(testing::PrintToString(shape) + ", kind " + std::to_string(kind));
      check(FieldData<T>::random(random, shape, kind % 2 == 1, kind >= 2));
    }
  }
}

TYPED_TEST(Field, SumsFollowTheLogicalOrderInAnyLayout) {
  using T = TypeParam;
  for_random_fields<T>(1, [](const FieldData<T>& field) {
    for (const Mode mode : reproducible_modes) {
      const T expected = oracle::expected_sum(mode, field.terms(), Kernel::sum);
      for (const Target target : all_targets())
        EXPECT_TRUE(same_bits(Fields<T>::sum(target, mode, field), expected))
            << describe(target, mode);
    }
  });
}

TYPED_TEST(Field, SumsAlongAnAxisHaveTheOrderOfMatvec) {
  using T = TypeParam;
  int turn = 0;
  for_random_fields<T>(2, [&](const FieldData<T>& field) {
    for (int axis = 0; axis < 3; ++axis) {
      for (const Mode mode : {reproducible_modes[++turn % 3], Mode::exact}) {
        std::vector<T> expected;
        for (const Terms<T>& line : field.lines(axis))
          expected.push_back(oracle::expected_sum(mode, line, Kernel::matvec));
        for (const Target target : all_targets()) {
          if (target.space == Target::Space::teams && expected.size() > 1000)
            continue;  // It is slow.
          EXPECT_TRUE(same_bits(Fields<T>::sum_along(target, mode, field, axis), expected))
              << describe(target, mode) << ", axis " << axis;
        }
      }
    }
  });
}

TYPED_TEST(Field, AccumulatorsLoseNothing) {
  using T = TypeParam;
  Random random(3);
  for (const Triple& shape : {Triple{3, 4, 5}, Triple{2, 9, 2100}, Triple{2, 0, 3}}) {
    auto field = FieldData<T>::random(random, shape, true, true);
    for (const std::optional<int> axis :
         {std::optional<int>(), std::optional(2), std::optional(1)}) {
      const std::vector<Terms<T>> lines = axis ? field.lines(*axis) : std::vector{field.terms()};
      for (const Target target : all_targets()) {
        if (target.space == Target::Space::teams && lines.size() > 100) continue;
        typename Fields<T>::Accumulators totals(lines.size());
        Fields<T>::accumulate(target, field, axis, totals);
        for (std::size_t i = 0; i < lines.size(); ++i) {
          // Taking the rounded sum away shows the bits below it.
          Terms<T> rest = lines[i];
          rest.b.push_back(oracle::exact_sum(rest));
          rest.a.push_back(-1);
          totals[i] += samesum::Product<T>{rest.a.back(), rest.b.back()};
          ASSERT_TRUE(same_bits(totals[i].value(), oracle::exact_sum(rest)))
              << describe(target, Mode::exact);
        }
      }
    }
  }
}

template <class T>
void expect_norm(const std::vector<T>& values) {
  for (const Mode mode : reproducible_modes) {
    const T expected = oracle::expected_norm(mode, values);
    for (const Target target : all_targets()) {
      EXPECT_TRUE(
          same_bits(Fields<T>::norm(target, mode, {{1, 1, std::ssize(values)}, values}), expected))
          << describe(target, mode) << ", " << values.size() << " values";
    }
  }
}

TYPED_TEST(Field, NormsNeitherOverflowNorUnderflow) {
  using T = TypeParam;
  using Format = std::numeric_limits<T>;
  Random random(4);
  for (int trial = 0; trial < 150; ++trial) {
    const int least = Format::min_exponent - Format::digits;
    const auto scale =
        static_cast<int>(trial % 3 == 0 ? 0 : between(random, least, Format::max_exponent - 3));
    expect_norm(random_values<T>(random, between(random, 1, trial % 10 == 0 ? 9000 : 20),
                                 scale - trial % 7, scale));
  }
  const T tiny = Format::denorm_min();
  const T inf = Format::infinity();
  for (const auto& values : std::vector<std::vector<T>>{{},
                                                        {0, 0},
                                                        std::vector<T>(999),
                                                        {3, -4},
                                                        {tiny},
                                                        {tiny, tiny},
                                                        {tiny, tiny, tiny},
                                                        {Format::max()},
                                                        {Format::max(), Format::max()},
                                                        {Format::max(), 1},
                                                        {1, -inf},
                                                        {inf, Format::quiet_NaN()}})
    expect_norm(values);
}

// (1 + k u)^2 is 1 + 2 k u + (k u)^2, and for k = 1 and 3 these sums of squares are just that.
TYPED_TEST(Field, NormsRoundTiesToEven) {
  using T = TypeParam;
  constexpr int digits = std::numeric_limits<T>::digits;
  const T u = std::ldexp(T{1}, -digits);
  for (const int k : {1, 3}) {
    for (const T extra : {T{0}, u * u}) {
      std::vector<T> values(static_cast<std::size_t>(k * (digits % 2 == 0 ? 2 : 4)),
                            std::ldexp(T{1}, -(digits + 1) / 2));
      values.insert(values.end(), {1, static_cast<T>(k) * u, extra});
      ASSERT_EQ(oracle::exact_norm(values), 1 + u * static_cast<T>(k == 3 ? 4 : extra > 0 ? 2 : 0));
      expect_norm(values);
    }
  }
}

}  // namespace
}  // namespace test::library
