#include "miniapp/run/judging.hpp"

#include <map>

#include "miniapp/judge/judge.hpp"
#include "miniapp/judge/precision.hpp"
#include "miniapp/kernels/runtime.hpp"
#include "miniapp/run/trial.hpp"

namespace miniapp {

Verdicts judge_results(const Deck& deck, const Problem& problem, Backend backend) {
  const Region region("judge");
  std::map<Precision, std::vector<const Array*>> by_precision;
  for (const auto& result : deck.judged)
    by_precision[judge::precision_to_judge(*result, problem, deck.states_precision)].push_back(
        result.get());

  Verdicts verdicts;
  for (const auto& [precision, results] : by_precision) {
    Problem judged = problem;
    judged.precision = precision;
    Trial trial(Group(MPI_COMM_SELF), judged, backend, Layout::right);
    const Reference reference = trial.compute_reference();
    const judge::Evidence evidence(judged, on_host(trial.call().a), on_host(trial.call().b),
                                   reference.exact, reference.magnitude, trial.call().rows);
    judge::Judge judge(evidence, deck.states_precision);
    verdicts.text += "\nJudging against the exact " + judged.description() + "\n";
    for (const Array* result : results) {
      judge::Claim claim = judge::read_claim(*result, judged);
      const JudgedResult& ruling = verdicts.results.emplace_back(judge.rule(claim));
      verdicts.text += judge::to_text(ruling, claim, judged);
    }
  }
  return verdicts;
}

}  // namespace miniapp
