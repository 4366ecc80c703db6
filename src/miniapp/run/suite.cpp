#include "miniapp/run/suite.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>
#include <unistd.h>

#include "miniapp/deck/deck.hpp"
#include "miniapp/kernels/runtime.hpp"
#include "miniapp/model/errors.hpp"
#include "miniapp/report/suite.hpp"
#include "miniapp/run/commands.hpp"
#include "miniapp/run/limits.hpp"
#include "miniapp/run/memory.hpp"

namespace miniapp {
namespace {

/// The work of one call.
struct Load {
  double bytes;     // that a kernel bound by memory reads
  double products;  // in a GEMM
  double points;    // of an integral
};

/// It depends on the hardware and on no timing, so that two runs on a machine can be compared.
Load load_of_rank(const Launch& launch, bool is_small) {
  if (is_small) return {0x1p19, 0x1p18, 0x1p15};
  const Backend backend = built_backends().back();
  if (is_device(backend)) return {0x1p30, 0x1p36, 0x1p30};
  const double threads = launch.world().max(threads_of(backend));
  // Some systems do not know their cache, and a virtual machine reports all of its host's.
  const double beyond_cache =
      std::clamp(4 * static_cast<double>(sysconf(_SC_LEVEL3_CACHE_SIZE)), 0x1p28, 0x1p29);
  return {std::max(0x1p26 * threads, launch.world().max(beyond_cache / launch.node().size())),
          0x1p30 * threads, 0x1p25 * threads};
}

Index rounded(double size, Index step) {
  return step * std::max<Index>(std::llround(size / static_cast<double>(step)), 1);
}

std::string size_keys(Kernel kernel, Precision precision, const Load& load) {
  const double elements = load.bytes / bytes_of(precision);
  const Index side = rounded(std::sqrt(elements), 8);
  switch (kernel) {
    case Kernel::integrate:
      return fmt::format("n: {}, integrand: 4 / (1 + x*x), interval: [0, 1]",
                         rounded(load.points, 1));
    case Kernel::sum:
      return fmt::format("n: {}", rounded(elements, 1));
    case Kernel::dot:
      return fmt::format("n: {}", rounded(elements / 2, 1));
    case Kernel::matvec:
      return fmt::format("n: {}", side);
    case Kernel::gemm:
      return fmt::format("n: {}", rounded(std::cbrt(load.products), 64));
    case Kernel::spmv:
      // Half as many entries, since each has an index too.
      return fmt::format("n: {}, a: {{pattern: stencil, points: 27}}",
                         rounded(std::cbrt(elements / 2 / 27), 1));
    case Kernel::sum_along:
      break;
  }
  return fmt::format("n: {}, axis: 0", side);
}

/// One problem in the given modes, and in `blas` if there is one for it.
Deck deck_of(Kernel kernel, Precision precision, const Load& load, std::string modes) {
  if (has_blas() && has_products(kernel)) modes += ", blas";
  return deck::parse(
      "suite",
      fmt::format("---\n{{kernel: {}, precision: {}, {}, sum: [{}], repeats: 5, store: false}}\n",
                  name_of(kernel), name_of(precision), size_keys(kernel, precision, load), modes));
}

Deck whole_suite(Load load, int ranks) {
  load = {load.bytes * ranks, load.products * ranks, load.points * ranks};
  Deck suite;
  suite.path = "suite";
  for (const KernelInfo& kernel : kernel_table::rows) {
    for (const Precision precision : {Precision::f32, Precision::f64}) {
      const Deck part =
          deck_of(kernel_of(kernel), precision, load, "naive, pairwise, kahan, double, exact");
      suite.text += part.text;
      suite.cases.insert(suite.cases.end(), part.cases.begin(), part.cases.end());
    }
  }
  return suite;
}

Attributes measure_limits(const Group& world, const Load& load, double seconds) {
  Attributes limits;
  std::string slow;
  const auto measure = [&](const Optional<double>& field, const Deck& deck, const char* name) {
    const std::vector<RankRate> ranks = rates_alone(world, deck, seconds);
    double total = 0;
    for (const RankRate& rank : ranks) total += rank.rate;
    limits.set(field, total);
    slow += slow_ranks(ranks, name);
  };
  const auto gemm = [&](Precision precision) {
    Deck deck = deck_of(Kernel::gemm, precision, load, "pairwise");
    deck.cases = {deck.cases.back()};  // This is blas, if the build has it.
    return deck;
  };
  measure(of_run::bandwidth, deck_of(Kernel::dot, Precision::f64, load, "pairwise"), "bandwidth");
  measure(of_run::gemm_rate_f32, gemm(Precision::f32), "f32 GEMM rate");
  measure(of_run::gemm_rate_f64, gemm(Precision::f64), "f64 GEMM rate");
  limits.set(of_run::slow_ranks, slow);
  return limits;
}

}  // namespace

int run_suite(const Launch& launch, const RunRequest& request, bool is_small) {
  const Group& world = launch.world();
  const Load load = load_of_rank(launch, is_small);
  const Deck deck = whole_suite(load, world.size());
  // A row needs the times of later cases, so the suite prints its own table at the end.
  report::Console silent(nullptr);
  Ledger ledger(launch, deck, request.output, request.command, silent);
  require_memory(launch, deck, footprints_of(world, deck));
  if (const int checked = run_check(launch, false); checked != status::done) return checked;

  report::Console console(world.is_root() ? stdout : nullptr);
  console.print(fmt::format("Measuring the machine's limits, and then {}.\n",
                            counted(std::ssize(deck.cases), "case")));
  ledger.add_facts(request.facts);
  ledger.add_facts(measure_limits(world, load, is_small ? 0.01 : 1.5));
  run_cases(world, deck, ledger, console);
  ledger.end_cases();
  ledger.close();
  world.on_root([&] {
    console.print(
        fmt::format("Wrote {}\n\n{}", ledger.results().path, report::suite_text(ledger.results())));
    if (is_small) console.note("with --small the problems fit in cache, and rate no machine");
  });
  return ledger.all_within_bounds() ? status::done : status::disagreement;
}

}  // namespace miniapp
