// Every mode beside the vendor's BLAS, on the fastest back end. `naive` is the plain loop.
//
// A benchmark is named KERNEL/PRECISION/LAYOUT/DATA/BATCHxMxNxK/MODE. Arguments of that form, less
// the mode, replace the usual problems.

#include <cstdio>
#include <memory>
#include <sstream>

#include "miniapp/kernels/runtime.hpp"
#include "pairing.hpp"
#include "vendor.hpp"

namespace bench {
namespace {

using namespace miniapp;

struct Setup {
  std::string name;
  Problem problem;
  Layout layout;
};

Setup parse_setup(const std::string& name) {
  std::istringstream parts(name);
  const auto next = [&](char separator) {
    std::string part;
    std::getline(parts, part, separator);
    return part;
  };
  Problem problem;
  problem.kernel = find_name<Kernel>(next('/')).value();
  problem.precision = find_name<Precision>(next('/')).value();
  const Layout layout = find_name<Layout>(next('/')).value();
  const std::string data = next('/');
  const std::size_t colon = data.find(':');
  problem.a = pattern_operand(data.substr(0, colon));
  if (colon != std::string::npos) problem.a.pattern.parameter = std::stod(data.substr(colon + 1));
  problem.b = problem.a;
  problem.batch = std::stoll(next('x'));
  for (Index* size : {&problem.m, &problem.n, &problem.k}) *size = std::stoll(next('x'));
  return {name, problem, layout};
}

std::vector<std::string> usual_setups() {
  const bool on_device = is_device(built_backends().back());
  std::vector<std::string> names;
  for (const Precision precision : {Precision::f64, Precision::f32}) {
    const auto add = [&](const char* kernel, const char* layout, const char* data, Index m, Index n,
                         Index k) {
      std::ostringstream name;
      name << kernel << '/' << name_of(precision) << '/' << layout << '/' << data << "/1x" << m
           << 'x' << n << 'x' << k;
      names.push_back(name.str());
    };
    const auto add_reductions = [&](const char* data, Index bytes) {
      add("sum", "right", data, 1, bytes / bytes_of(precision), 1);
      add("dot", "right", data, 1, bytes / bytes_of(precision) / 2, 1);
    };
    const Index from_memory = Index{on_device ? 4096 : 512} << 20;
    add_reductions("normal", Index{256 << 10} * threads_of(built_backends().back()));
    add_reductions("normal", from_memory);
    add_reductions("ill_conditioned:1e40", from_memory);
    add_reductions(precision == Precision::f32 ? "wide:120" : "wide:1000", from_memory / 4);
    const Index side = on_device ? 16384 : 4096;
    for (const char* layout : {"right", "left"}) add("matvec", layout, "normal", side, side, 1);
    add("gemm", "right", "normal", 1024, 1024, 1024);
    add("gemm", "left", "normal", side / 2, side / 2, side / 2);
    add("gemm", "right", "ill_conditioned:1e40", 1024, 1024, 1024);
  }
  return names;
}

/// Benchmarks run in order, so only the latest operands need be kept.
struct Operands {
  std::string name;
  Call call;
};

void add_setup(const Setup& setup, Operands& operands) {
  const Problem& p = setup.problem;
  const double products =
      static_cast<double>(size_of(p.result_shape())) * static_cast<double>(p.terms());
  for (const Name<Mode>& mode : names<Mode>()) {
    // Only exact's speed depends on the data.
    if (p.a.label != "normal" && mode.value != Mode::exact) continue;
    if (mode.value == Mode::blas && !(has_blas() && has_products(p.kernel))) continue;
    add_benchmark(setup.name + "/" + std::string(mode.text),
                  products > 4e9   ? 3
                  : products > 5e8 ? 5
                                   : 15,
                  [setup, &operands, mode](benchmark::State& state) {
                    if (operands.name != setup.name) {
                      operands = {};
                      operands = {setup.name, prepare_alone(built_backends().back(), setup.problem,
                                                            setup.layout)};
                    }
                    Call& call = operands.call;
                    call.mode = mode.value;
                    Index fallbacks = 0;
                    time_beside(
                        state, [&] { fallbacks = execute(call); }, [&] { run_vendor(call); });
                    if (fallbacks > 0)
                      state.counters["fell_back"] = static_cast<double>(fallbacks) /
                                                    static_cast<double>(call.result.block.size());
                  });
  }
}

void run(const std::vector<std::string>& given) {
  const Runtime runtime;
  Operands operands;
  const Backend backend = built_backends().back();
  benchmark::AddCustomContext("yardstick", vendor_name());
  benchmark::AddCustomContext(
      "backend",
      name_of(backend) + ", " +
          (is_device(backend) ? device_facts().name : counted(threads_of(backend), "thread")));
  benchmark::AddCustomContext("flags", build_facts()[of_run::flags]);
  if (given.empty()) {
    add_device_studies();
    add_integrals();
  }
  for (const std::string& name : given.empty() ? usual_setups() : given)
    add_setup(parse_setup(name), operands);
  benchmark::RunSpecifiedBenchmarks();
  benchmark::Shutdown();
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  try {
    bench::run({argv + 1, argv + argc});
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\nA problem is named like gemm/f64/right/normal/1x100x200x300.\n",
                 error.what());
    return 2;
  }
  return 0;
}
