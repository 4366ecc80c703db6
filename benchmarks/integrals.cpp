// The pi integral as a C++ functor and as a typed formula, beside the scalar C loop. And the
// drop-in reducer, beside the plain Kokkos::parallel_reduce that it replaces.

#include <cmath>

#include "miniapp/formula/parser.hpp"
#include "miniapp/kernels/kernels.hpp"
#include "miniapp/kernels/runtime.hpp"
#include "pairing.hpp"
#include "samesum/exact_sum.hpp"
#include "samesum/reduce.hpp"

namespace bench {
namespace integrals {

using miniapp::Index;
using Space = Kokkos::DefaultExecutionSpace;

constexpr Index points = 20'000'000;

struct Integrand {
  template <class T>
  KOKKOS_FUNCTION T operator()(T x) const {
    return 4 / (1 + x * x);
  }
};

template <class T>
void scalar_loop() {
  const T h = 1 / static_cast<T>(points);
  T sum = 0;
  for (Index i = 0; i < points; ++i) sum += Integrand()((static_cast<T>(i) + T{0.5}) * h);
  benchmark::DoNotOptimize(sum);
}

template <class T>
Work functor_in(miniapp::Mode mode) {
  return samesum::with_mode(miniapp::library_mode(mode), [](auto tag) -> Work {
    return [tag] {
      benchmark::DoNotOptimize(samesum::integrate(Space(), Integrand(), T{0}, T{1}, points, tag));
    };
  });
}

Work formula_in(miniapp::Precision precision, miniapp::Mode mode) {
  miniapp::Problem problem;
  problem.kernel = miniapp::Kernel::integrate;
  problem.precision = precision;
  problem.n = points;
  problem.integral = std::make_shared<miniapp::Integral>(
      miniapp::Integral{miniapp::formula::parse("4 / (1 + x*x)"), {0, 0}, {1, 1}, "", {}});
  miniapp::Call call =
      miniapp::prepare_alone(miniapp::built_backends().back(), problem, miniapp::Layout::right);
  call.mode = mode;
  return [call, kept_alive = problem.integral] { miniapp::execute(call); };
}

template <class T>
void add_mode(miniapp::Precision precision, miniapp::Mode mode) {
  const std::string suffix = "/" + miniapp::name_of(precision) + "/" + miniapp::name_of(mode);
  add_benchmark("pi/functor" + suffix, 9, [=](benchmark::State& state) {
    time_beside(state, functor_in<T>(mode), scalar_loop<T>);
  });
  add_benchmark("pi/formula" + suffix, 9, [=](benchmark::State& state) {
    time_beside(state, formula_in(precision, mode), scalar_loop<T>);
  });
}

template <class T>
void add_formula_target(miniapp::Precision precision) {
  constexpr auto mode = miniapp::Mode::exact;
  add_benchmark("pi/formula_over_functor/" + miniapp::name_of(precision) + "/exact", 9,
                [=](benchmark::State& state) {
                  time_beside(state, formula_in(precision, mode), functor_in<T>(mode));
                  state.counters["target"] = 2;
                });
}

struct AddPoint {
  KOKKOS_FUNCTION void operator()(Index i, double& sum) const {
    sum += Integrand()((static_cast<double>(i) + 0.5) * (1.0 / points));
  }
};

void time_reducer(benchmark::State& state) {
  double sum = 0;
  time_beside(
      state, [&] { Kokkos::parallel_reduce("exact", points, AddPoint(), samesum::ExactSum(sum)); },
      [&] { Kokkos::parallel_reduce("plain", points, AddPoint(), sum); });
}

}  // namespace integrals

void add_integrals() {
  using namespace integrals;
  for (const auto& mode : miniapp::names<miniapp::Mode>()) {
    if (mode.value == miniapp::Mode::blas) continue;
    add_mode<double>(miniapp::Precision::f64, mode.value);
    add_mode<float>(miniapp::Precision::f32, mode.value);
  }
  add_benchmark("pi/reducer/f64/exact", 9, time_reducer);
}

void add_integral_targets() {
  using namespace integrals;
  add_formula_target<double>(miniapp::Precision::f64);
  add_formula_target<float>(miniapp::Precision::f32);
  add_benchmark("pi/reducer/f64/exact", 9, [](benchmark::State& state) {
    time_reducer(state);
    state.counters["target"] = 4;
  });
}

}  // namespace bench
