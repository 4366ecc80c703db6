// samesum::math, called directly, must neither follow the thread's modes nor change them.

#include <cfenv>

#include "samesum/math/error_function.hpp"
#include "samesum/math/exponential.hpp"
#include "samesum/math/trigonometric.hpp"
#include "support/common.hpp"

#ifdef __SSE__
#include <xmmintrin.h>
#endif

namespace test {
namespace {

/// Appends every function's value at x. It is inlined, so the compiler sees the changes of mode
/// around it, and may move what it can across them.
template <class V>
SAMESUM_HOST_INLINE void append_values(V x, std::vector<double>& all) {
  namespace math = samesum::math;
  for (const V value : {math::exp(x), math::log(x), math::log2(x), math::log10(x), math::pow(x, x),
                        math::sinh(x), math::cosh(x), math::tanh(x), math::sin(x), math::cos(x),
                        math::tan(x), math::asin(x), math::acos(x), math::atan(x), math::erf(x)})
    all.push_back(samesum::detail::lane(value, 0));
}

/// Sums that differ in each rounding mode, and with flushing.
std::array<double, 3> symptoms_of_modes() {
  using samesum::detail::pinned;
  return {pinned(pinned(1.0) + 1e-30), pinned(pinned(1.0) - 1e-30),
          pinned(pinned(5e-324) * 0x1p100)};
}

template <class V>
void expect_immunity_at(double argument, void (*set_mode)()) {
  const V x = samesum::detail::broadcast<V>(argument);
  std::vector<double> expected;
  std::vector<double> actual;
  append_values(x, expected);
  const auto usual = symptoms_of_modes();
  set_mode();
  const auto before = symptoms_of_modes();
  append_values(x, actual);
  const auto after = symptoms_of_modes();
  std::fesetenv(FE_DFL_ENV);
  EXPECT_NE(before, usual);
  EXPECT_EQ(before, after) << "the caller's modes were not restored";
  for (std::size_t i = 0; i < expected.size(); ++i) {
    if (std::isnan(expected[i]) && std::isnan(actual[i])) continue;
    EXPECT_TRUE(same_bits(actual[i], expected[i])) << "function " << i << " at " << argument;
  }
}

void expect_immunity(void (*set_mode)()) {
  Random random(1);
  std::vector<double> arguments = random_values<double>(random, 200, -10, 4);
  arguments.insert(arguments.end(), {0, 1, 1e-3, 1e-310, -1e-310, -740, 710, 1e300});
  for (const double x : arguments) {
    expect_immunity_at<double>(x, set_mode);
    expect_immunity_at<samesum::detail::Vector<double, 2>>(x, set_mode);
  }
}

TEST(ElementaryModes, Rounding) {
  expect_immunity([] { std::fesetround(FE_UPWARD); });
  expect_immunity([] { std::fesetround(FE_DOWNWARD); });
  expect_immunity([] { std::fesetround(FE_TOWARDZERO); });
}

#ifdef __SSE__
TEST(ElementaryModes, FlushingSubnormals) {
  constexpr unsigned flush_to_zero = 0x8000;
  constexpr unsigned denormals_are_zero = 0x40;
  expect_immunity([] { _mm_setcsr(_mm_getcsr() | flush_to_zero | denormals_are_zero); });
}
#endif

}  // namespace
}  // namespace test
