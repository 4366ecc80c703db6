#include "miniapp/run/run_deck.hpp"

#include <set>
#include <utility>

#include <fmt/format.h>

#include "miniapp/deck/deck.hpp"
#include "miniapp/kernels/runtime.hpp"
#include "miniapp/model/errors.hpp"
#include "miniapp/report/csv.hpp"
#include "miniapp/report/units.hpp"
#include "miniapp/run/experiment.hpp"
#include "miniapp/run/judging.hpp"
#include "miniapp/run/memory.hpp"
#include "miniapp/run/text_output.hpp"

namespace miniapp {
namespace {

// A call of microseconds gets quicker for hundreds of turns, as caches and predictors adapt.
constexpr double warm_up_seconds = 4e-3;
constexpr Index most_warm_up_calls = 1000;

Deck read_deck(const Group& world, const RunRequest& request) {
  const std::string text = world.from_root([&] { return deck::read_text(request.deck); });
  Deck deck;
  world.together([&] { deck = deck::parse(request.deck, text, request.settings); });
  return deck;
}

/// Rank 0 never holds less than another.
std::string plan_of(const Deck& deck, const std::vector<Footprint>& footprints) {
  std::string text = fmt::format("{}, numbered from 0, with the most memory that any rank needs:\n",
                                 counted(std::ssize(deck.cases), "case"));
  std::size_t number = 0;
  for (const Case& task : deck.cases) {
    const Footprint memory = footprints[number];
    text += fmt::format(
        "{:>6}  {}, {}, {}{}: {} per rank{}\n", number++, task.problem->description(),
        name_of(task.mode), name_of(task.backend),
        has_matrices(task.problem->kernel) ? ", " + name_of(task.layout) : "",
        report::bytes_text(memory.host),
        memory.device > 0 ? ", and " + report::bytes_text(memory.device) + " on its GPU" : "");
  }
  return text + "Nothing was computed or written.\n";
}

/// A file may have changed since the job that is being resumed read it.
void require_same_operands(const Group& world, const Deck& deck, const Ledger& ledger) {
  std::set<std::pair<const Array*, const Array*>> checked{{nullptr, nullptr}};
  for (std::size_t number = 0; number < deck.cases.size(); ++number) {
    const Case& task = deck.cases[number];
    if (!ledger.has(number) ||
        !checked.emplace(task.problem->a.array.get(), task.problem->b.array.get()).second)
      continue;
    ledger.require_same_problem(number, Trial(world, *task.problem, task.backend, task.layout));
  }
}

/// Returns whether any result fails.
bool judge_all(const Group& world, const Deck& deck, Ledger& ledger, report::Console& console) {
  if (deck.judged.empty()) return false;
  bool any_fails = false;
  for (std::size_t first = 0, end = 0; first < deck.cases.size(); first = end) {
    const Case& task = deck.cases[first];
    while (end < deck.cases.size() && deck.cases[end].problem == task.problem) ++end;
    console.working_on("judging");
    world.on_root([&] {
      const Verdicts verdicts = judge_results(deck, *task.problem, task.backend);
      console.print(verdicts.text);
      for (const JudgedResult& judged : verdicts.results) {
        ledger.add_verdict(first, end - 1, judged);
        any_fails = any_fails || fails(judged.verdict);
      }
    });
  }
  return world.any(any_fails);
}

}  // namespace

void run_cases(const Group& world, const Deck& deck, Ledger& ledger, report::Console& console) {
  std::optional<Trial> trial;
  std::optional<Reference> reference;
  const Case* loaded = nullptr;
  for (std::size_t number = 0; number < deck.cases.size(); ++number) {
    const Case& task = deck.cases[number];
    if (ledger.has(number)) {
      ledger.recall(number);
      continue;
    }
    const auto phase = [&](const std::string& doing) {
      console.working_on(fmt::format("case {} of {}, {} {}: {}", number + 1, deck.cases.size(),
                                     task.problem->sizes(), name_of(task.mode), doing));
    };
    if (loaded == nullptr || loaded->problem != task.problem) reference.reset();
    if (loaded == nullptr || loaded->problem != task.problem || loaded->backend != task.backend ||
        loaded->layout != task.layout) {
      phase("loading");
      trial.emplace(world, *task.problem, task.backend, task.layout);
      loaded = &task;
      for (const std::string& note : trial->notes()) console.note(note);
    }
    // Not before now: an operand that cannot be read must leave no file, and replace none.
    ledger.open();
    if (task.verify && !reference) {
      phase("exact result");
      reference = trial->compute_reference();
    }
    std::vector<Timing> timings;
    {
      const Region region(name_of(task.problem->kernel) + "_" + name_of(task.mode));
      phase("warming up");
      trial->run_for(task.mode, warm_up_seconds, most_warm_up_calls);
      for (int call = 1; call <= task.repeats; ++call) {
        phase(fmt::format("call {} of {}", call, task.repeats));
        timings.push_back(trial->run(task.mode));
      }
    }
    ledger.add(number, measure(*trial, task, timings, reference ? &*reference : nullptr));
  }
}

int run_deck(const Launch& launch, const RunRequest& request) {
  const Group& world = launch.world();
  const Deck deck = read_deck(world, request);
  const bool csv_to_screen = request.csv && request.csv->empty();
  report::Console console(!world.is_root() ? nullptr : csv_to_screen ? stderr : stdout);
  Ledger ledger(launch, deck, request.output, request.command, console);
  ledger.add_facts(request.facts);
  if (request.csv && !csv_to_screen) {
    std::vector<std::string> others = deck.input_files;
    others.push_back(request.output.path);
    world.on_root(
        [&] { check_text_output(*request.csv, others, csv_format, request.output.force); });
  }
  const std::vector<Footprint> footprints = footprints_of(world, deck);
  if (request.dry_run) console.print(plan_of(deck, footprints));
  require_memory(launch, deck, footprints);
  if (request.dry_run) return status::done;
  require_same_operands(world, deck, ledger);

  console.print(deck.path + ": " + launch.summary());
  for (const std::string& note : deck.notes) console.note(note);
  if (deck.experiment) {
    run_experiment(world, deck, ledger, console);
  } else {
    run_cases(world, deck, ledger, console);
  }
  ledger.end_cases();
  const bool any_fails = judge_all(world, deck, ledger, console);
  ledger.close();
  if (request.csv)
    world.on_root([&] { write_text_output(*request.csv, report::to_csv({ledger.results()})); });
  return ledger.all_within_bounds() && !any_fails ? status::done : status::disagreement;
}

}  // namespace miniapp
