// Every mode beside the vendor's BLAS, on the fastest back end. `naive` is the plain loop.
//
// A benchmark is named KERNEL/PRECISION/LAYOUT/DATA/BATCHxMxNxK/MODE. Arguments of that form, less
// the mode, replace the usual problems. So does `targets`, with the table of docs/gpu.md.

#include <cstdio>
#include <map>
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

/// For each mode to time, the ratio to aim for. Empty stands for every mode, with no aim.
using Targets = std::map<Mode, double>;

std::vector<std::pair<std::string, Targets>> gpu_targets() {
  std::vector<std::pair<std::string, Targets>> all;
  for (const Precision precision : {Precision::f64, Precision::f32}) {
    const auto add = [&](const std::string& kernel, const std::string& rest,
                         const Targets& targets) {
      all.emplace_back((kernel + '/').append(name_of(precision)).append("/").append(rest), targets);
    };
    const auto either = [&](double f64, double f32) {
      return precision == Precision::f64 ? f64 : f32;
    };
    const auto vectors = [&](Index bytes) {
      return "/1x1x" + std::to_string(bytes / bytes_of(precision)) + "x1";
    };
    add("dot", "right/normal" + vectors(Index{2} << 30),
        {{Mode::pairwise, 1}, {Mode::kahan, 1}, {Mode::doubled, 1}, {Mode::exact, 1}});
    for (const Index bytes : {128 << 10, 8 << 20})
      add("dot", "right/normal" + vectors(bytes), {{Mode::pairwise, 0.7}, {Mode::exact, 0.7}});
    for (const char* kernel : {"sum", "dot"})
      add(kernel, "right/ill_conditioned:1e40" + vectors(Index{1} << 30), {{Mode::exact, 3}});
    for (const std::string layout : {"right", "left"}) {
      add("matvec", layout + "/normal/1x16384x16384x1", {{Mode::exact, 1.1}});
      add("matvec", layout + "/normal/1x4096x4096x1", {{Mode::exact, 1.2}});
      add("matvec", layout + "/normal/1x4000000x19x1", {{Mode::exact, 2}});
    }
    add("matvec", "right/normal/1x5x16000000x1", {{Mode::naive, 3}});
    add("gemm", "right/normal/1x8192x8192x8192",
        {{Mode::pairwise, either(1.7, 1.4)},
         {Mode::kahan, either(10, 5)},
         {Mode::doubled, either(18, 1.7)},
         {Mode::exact, either(1.1, 0.6)}});
    add("gemm", "right/normal/1x4096x4096x4096", {{Mode::exact, either(1.35, 0.7)}});
    add("gemm", "right/normal/1x1024x1024x1024", {{Mode::exact, either(3, 1.7)}});
    add("gemm", "right/ill_conditioned:1e40/1x1024x1024x1024", {{Mode::exact, 10}});
  }
  return all;
}

/// Benchmarks run in order, so only the latest operands need be kept.
struct Operands {
  std::string name;
  Call call;
};

void add_setup(const Setup& setup, Operands& operands, const Targets& targets = {}) {
  const Problem& p = setup.problem;
  const double products =
      static_cast<double>(size_of(p.result_shape())) * static_cast<double>(p.terms());
  for (const Name<Mode>& mode : names<Mode>()) {
    if (!targets.empty() && !targets.contains(mode.value)) continue;
    // Only exact's speed depends on the data.
    if (p.a.label != "normal" && mode.value != Mode::exact) continue;
    if (mode.value == Mode::blas && !(has_blas() && has_products(p.kernel))) continue;
    add_benchmark(setup.name + "/" + std::string(mode.text),
                  products > 4e9   ? 3
                  : products > 5e8 ? 5
                                   : 15,
                  [setup, &operands, mode, targets](benchmark::State& state) {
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
                    if (!targets.empty()) state.counters["target"] = targets.at(mode.value);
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
  for (const std::string& name : given.empty() ? usual_setups() : given) {
    if (name != "targets") {
      add_setup(parse_setup(name), operands);
      continue;
    }
    for (const auto& [problem, targets] : gpu_targets())
      add_setup(parse_setup(problem), operands, targets);
    add_integral_targets();
  }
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
