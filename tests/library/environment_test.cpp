// The caller's floating-point state must neither change the bits nor be changed.

#include <cfenv>

#include "samesum/exact_accumulator.hpp"
#include "support/products.hpp"

#ifdef __SSE__
#include <xmmintrin.h>
#endif

namespace test::library {
namespace {

/// Sets the state on the calling thread and on OpenMP's, as loading a fast-math library can.
template <class Set>
void on_every_thread(const Set& set) {
#ifdef _OPENMP
#pragma omp parallel
  set();
#endif
  set();  // LLVM's OpenMP undoes what the calling thread sets inside a region.
}

template <class Set>
void expect_immunity(const Set& set, int lowest, int highest) {
  Random random(1);
  const Terms<double> terms{random_values<double>(random, 70'001, lowest, highest)};
  std::vector<Product<double>> products;
  for (const Kernel kernel : {Kernel::matvec, Kernel::gemm}) {
    products.push_back(
        Product<double>::normal(random, kernel, 1, kernel == Kernel::gemm ? 40 : 400, 40, 200));
    products.back().a =
        random_values<double>(random, std::ssize(products.back().a), lowest, highest);
  }
  for (const Mode mode : {Mode::kahan, Mode::exact}) {
    const double expected = oracle::expected_sum(mode, terms, Kernel::sum);
    const std::vector<double> expected_products[] = {products[0].expected(mode),
                                                     products[1].expected(mode)};
    on_every_thread(set);
    for (const Target target : all_targets()) {
      EXPECT_TRUE(same_bits(run_terms(target, mode, terms, false), expected))
          << describe(target, mode);
      for (std::size_t i = 0; i < products.size(); ++i)
        EXPECT_TRUE(same_bits(run_product(target, mode, products[i]).values, expected_products[i]))
            << describe(target, mode);
    }
    const volatile double smallest = 5e-324;
    const volatile double tiny = 1e-30;
    EXPECT_TRUE(smallest + smallest == 0 || 1 + tiny > 1) << "the caller's state was not restored";
    on_every_thread([] { std::fesetenv(FE_DFL_ENV); });
  }
}

TEST(Environment, RoundingUpwards) {
  expect_immunity([] { std::fesetround(FE_UPWARD); }, 0, 20);
}

#ifdef __SSE__
constexpr unsigned flush_to_zero = 0x8000;
constexpr unsigned denormals_are_zero = 0x40;

template <class T>
class EnvironmentOfAccumulators : public testing::Test {};
TYPED_TEST_SUITE(EnvironmentOfAccumulators, Precisions, );

TEST(Environment, FlushingSubnormals) {
  expect_immunity([] { _mm_setcsr(_mm_getcsr() | flush_to_zero | denormals_are_zero); }, -1070,
                  -1040);
}

TYPED_TEST(EnvironmentOfAccumulators, SubnormalsKeepTheirSignWhenTheyCountAsZero) {
  using T = TypeParam;
  const T tiny = -3 * std::numeric_limits<T>::denorm_min();
  const unsigned before = _mm_getcsr();
  _mm_setcsr(before | flush_to_zero | denormals_are_zero);
  samesum::ExactAccumulator<T> sum;
  sum += samesum::detail::opaque(tiny);
  const volatile T value = sum.value();
  _mm_setcsr(before);
  EXPECT_TRUE(same_bits(T{value}, tiny));
}
#endif

}  // namespace
}  // namespace test::library
