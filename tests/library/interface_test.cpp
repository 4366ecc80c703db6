// The templates as a caller writes them.

#include "samesum/samesum.hpp"
#include "support/common.hpp"

namespace test::interface {

using Host = Kokkos::DefaultHostExecutionSpace;
template <class Data, class Layout = Kokkos::LayoutRight>
using View = Kokkos::View<Data, Layout, Kokkos::HostSpace>;

struct Alternating {
  KOKKOS_FUNCTION samesum::Product<double> operator()(Index i) const {
    return {i % 2 == 0 ? 0.1 : -0.1, static_cast<double>(i)};
  }
};

TEST(Interface, ReduceTakesAnyFunctorOnTheDefaultSpace) {
  EXPECT_EQ(samesum::reduce(Kokkos::DefaultExecutionSpace(), 100'000, Alternating{}),
            -0.1 * 50'000);
}

TEST(Interface, SubviewsOfEitherLayout) {
  const View<double**, Kokkos::LayoutLeft> a("a", 5, 7);
  const View<double**> c("c", 4, 4);
  for (int i = 0; i < 35; ++i) a(i % 5, i / 5) = i;
  const auto top = Kokkos::subview(a, std::pair(0, 2), std::pair(1, 4));
  const auto middle = Kokkos::subview(a, std::pair(1, 4), std::pair(2, 4));
  EXPECT_EQ(samesum::gemm(Host(), top, middle, Kokkos::subview(c, std::pair(1, 3), std::pair(1, 3)),
                          samesum::pairwise),
            0);
  EXPECT_EQ(c(2, 2), 6 * 16 + 11 * 17 + 16 * 18);
  EXPECT_EQ(c(3, 3), 0);
  EXPECT_EQ(samesum::sum(Host(), Kokkos::subview(a, 1, Kokkos::ALL), samesum::pairwise), 112);
}

TEST(Interface, MismatchedShapesAreRefusedWithTheNumbers) {
  try {
    samesum::gemm(Host(), View<double**>("a", 2, 3), View<double**>("b", 4, 5),
                  View<double**>("c", 2, 5), samesum::pairwise);
    ADD_FAILURE();
  } catch (const std::invalid_argument& error) {
    EXPECT_STREQ(error.what(), "samesum::gemm: cannot multiply 2 x 3 by 4 x 5 into 2 x 5");
  }
  EXPECT_THROW(
      samesum::dot(Host(), View<double*>("x", 2), View<double*>("y", 3), samesum::pairwise),
      std::invalid_argument);
  EXPECT_THROW(samesum::reduce(Host(), -1, Alternating{}), std::invalid_argument);
}

TEST(Interface, FieldsRepeatAnAxisOfOneAndNameAMismatch) {
  const View<double***> depths("depths", 2, 3, 4);
  const View<double***> area("area", 1, 3, 4);
  const View<double***> thickness("thickness", 2, 1, 1);
  const View<double**> columns("columns", 3, 4);
  Kokkos::deep_copy(depths, 1.0);
  Kokkos::deep_copy(area, 0.5);
  thickness(0, 0, 0) = 10;
  thickness(1, 0, 0) = 20;
  EXPECT_EQ(samesum::sum(Host(), samesum::Field(depths).weighted(area)), 12);
  samesum::sum_along(Host(), samesum::Field(depths).weighted(thickness), 0, columns);
  EXPECT_EQ(columns(2, 3), 30);
  EXPECT_EQ(samesum::sum(Host(), Kokkos::subview(thickness, 1, 0, 0)), 20);

  const auto message_of = [](const auto& call) -> std::string {
    try {
      call();
    } catch (const std::invalid_argument& error) {
      return error.what();
    }
    return "nothing";
  };
  EXPECT_EQ(message_of([&] { samesum::sum(Host(), samesum::Field(depths).weighted(columns)); }),
            "samesum::sum: the values are 2 x 3 x 4, and the weights 3 x 4");
  EXPECT_EQ(message_of([&] { samesum::sum_along(Host(), depths, 1, columns); }),
            "samesum::sum_along: the sums are 2 x 4, and the output 3 x 4");
  for (const int axis : {-1, 3, 99}) {
    EXPECT_EQ(message_of([&] { samesum::sum_along(Host(), depths, axis, columns); }),
              "samesum::sum_along: there is no such axis in an array of rank 3");
  }
}

struct Identity {
  KOKKOS_FUNCTION float operator()(float x) const { return x; }
};

// Too far out to reach by integrating, in a test.
TEST(Interface, MidpointsRoundOnceAtAnyIndex) {
  using Rule = samesum::detail::MidpointRule<float>;
  const Rule rule{0, 0x1p62F, 1, Index{1} << 62};
  Random random(1);
  for (int trial = 0; trial < 4000; ++trial) {
    const Index size = Index{1} << between(random, 20, 60);
    // Ties are multiples of half an ulp.
    const Index first = (size + between(random, -4, 4) * std::max<Index>(size >> 24, Rule::run) -
                         trial % 2 * Rule::run) /
                        Rule::run * Rule::run;
    rule.for_run(first, [&](int i, float point) {
      oracle::Real middle(0.5, 80);
      mpfr_add_si(middle.get(), middle.get(), first + i, MPFR_RNDN);
      EXPECT_EQ(point, middle.rounded<float>()) << first + i;
      EXPECT_EQ(rule.point(first + i), point);
    });
  }
  EXPECT_THROW(samesum::integrate(Host(), Identity{}, 0.0F, 1.0F, 0, samesum::pairwise),
               std::invalid_argument);
}

struct Doubling {
  Index* spans;

  double operator()(double x) const { return 2 * x; }
  void evaluate(std::span<double> points) const {
    for (double& x : points) x *= 2;
    Kokkos::atomic_add(spans, Index{1});
  }
};

TEST(Interface, AnIntegrandMayTakeManyPointsAtOnce) {
  Index spans = 0;
  EXPECT_EQ(samesum::integrate(Host(), Doubling{&spans}, 0.0, 1.0, 1 << 12), 1);
  EXPECT_GT(spans, 0);
}

template <class Sum>
struct AddAll {
  Kokkos::View<double*> values;

  KOKKOS_FUNCTION void operator()(Index i, Sum& sum) const {
    sum += values(i);
    if constexpr (!std::is_same_v<Sum, double>) sum -= 0.5;
  }
};

TEST(Interface, TheDropInReducerIsExact) {
  Random random(2);
  for (const int spread : {0, 60, 1000}) {
    Terms<double> terms{random_values<double>(random, 50'001, -spread, spread)};
    const Kokkos::View<double*> values("values", terms.a.size());
    Kokkos::deep_copy(values, View<double*>(terms.a.data(), terms.a.size()));
    double result = 0;
    Kokkos::parallel_reduce("test", values.extent(0), AddAll<double>{values},
                            samesum::ExactSum(result));
    EXPECT_TRUE(same_bits(result, oracle::exact_sum(terms)));
    terms.a.resize(2 * terms.a.size(), -0.5);
    Kokkos::parallel_reduce("test", values.extent(0),
                            AddAll<samesum::ExactAccumulator<double>>{values},
                            samesum::ExactSum(result));
    EXPECT_TRUE(same_bits(result, oracle::exact_sum(terms)));
  }
}

}  // namespace test::interface
