#include "miniapp/kernels/interpreter.hpp"

#include "miniapp/formula/parser.hpp"
#include "support/common.hpp"

namespace test {
namespace {

template <class T>
class Interpreters : public testing::Test {};
TYPED_TEST_SUITE(Interpreters, Precisions, );

// As a GPU calls it. The formulas use x again, set values aside, and call elementary functions.
TYPED_TEST(Interpreters, GiveSeveralPointsTheValuesOfOne) {
  using T = TypeParam;
  for (const char* text : {"4 / (1 + x*x)", "(x + 1) * (x - 2) / (x + 3)^5", "fma(x + 1, x + 2, x)",
                           "(x + 1)^x * sin(x) - exp(-x)"}) {
    const miniapp::Formula formula = miniapp::formula::parse(text);
    const miniapp::Interpreter<T> f{formula.program.data(),
                                    static_cast<int>(formula.program.size())};
    const T points[] = {T{0.1}, T{0.7}, T{1.9}, T{3.3}};
    T values[] = {points[0], points[1], points[2], points[3]};
    f.evaluate_at_once(values);
    for (int p = 0; p < 4; ++p) EXPECT_TRUE(same_bits(values[p], f(points[p]))) << text;
  }
}

}  // namespace
}  // namespace test
