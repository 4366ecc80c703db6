#include "miniapp/run/judging.hpp"

#include <algorithm>

#include "miniapp/judge/judge.hpp"
#include "miniapp/kernels/runtime.hpp"
#include "miniapp/run/trial.hpp"

namespace miniapp {
namespace {

/// Only the Serial back end adds from left to right.
std::optional<double> naive_integral(Problem problem, const judge::Format& format) {
  if (!problem.integral || built_backends()[0] != Backend::serial) return std::nullopt;
  if (format.unit > judge::Format::of(Precision::f64).unit) problem.precision = Precision::f32;
  Trial trial(Group(MPI_COMM_SELF), problem, Backend::serial, Layout::right);
  trial.run(Mode::naive);
  return trial.result().value();
}

}  // namespace

Verdicts judge_results(const Deck& deck, const Problem& problem, Backend backend) {
  const Region region("judge");
  Verdicts verdicts;
  for (const Precision precision : {Precision::f32, Precision::f64}) {
    std::vector<std::shared_ptr<const Array>> results = deck.judged;
    std::erase_if(results, [&](const auto& result) {
      return judge::precision_to_judge(*result, problem) != precision;
    });
    if (results.empty()) continue;

    Problem judged = problem;
    judged.precision = precision;
    Trial trial(Group(MPI_COMM_SELF), judged, backend, Layout::right);
    const Reference reference = trial.compute_reference();
    judge::Evidence evidence{judged,
                             on_host(trial.call().a),
                             on_host(trial.call().b),
                             reference.exact,
                             reference.magnitude,
                             trial.extremes(),
                             {}};
    verdicts.text += "\nJudging against the exact " + judged.description() + "\n";
    for (const auto& result : results) {
      const judge::Claim claim = judge::read_claim(*result, judged);
      evidence.naive_integral = naive_integral(judged, claim.format);
      const JudgedResult ruling = judge::rule(evidence, claim);
      verdicts.text += judge::to_text(ruling, claim, judged);
      verdicts.any_wrong = verdicts.any_wrong || fails(ruling.verdict);
      verdicts.results.push_back(ruling);
    }
  }
  return verdicts;
}

}  // namespace miniapp
