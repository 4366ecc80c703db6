#include "miniapp/run/ledger.hpp"

#include <algorithm>
#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "miniapp/kernels/runtime.hpp"
#include "miniapp/model/errors.hpp"
#include "miniapp/run/stop.hpp"

namespace miniapp {
namespace {

/// Comments, spelling and the order of keys do not change it.
std::string digest_of_cases(const Deck& deck) {
  Digest digest =
      deck.experiment
          ? digest_of(fmt::format("{} {}", deck.experiment->rounds, deck.experiment->visit_seconds))
          : 0;
  for (const Case& task : deck.cases) {
    const Problem& p = *task.problem;
    digest = scramble(digest) +
             digest_of(fmt::format("{} {} {} {} {} {} {} {} {} {} {}", p.description(), p.seed,
                                   p.a.pattern.parameter, p.b.pattern.parameter,
                                   p.integral ? p.integral->true_value.value_or(0) : 0,
                                   name_of(task.mode), name_of(task.backend), name_of(task.layout),
                                   task.repeats, task.verify, task.store));
  }
  return to_hex(digest);
}

Attributes to_store(const JudgedResult& judged) {
  Attributes verdict;
  verdict.set(of_verdict::result, judged.label);
  verdict.set(of_verdict::verdict, name_of(judged.verdict));
  verdict.set(of_verdict::counts, Shape(judged.counts.begin(), judged.counts.end()));
  verdict.set(of_verdict::causes, fmt::format("{}", fmt::join(judged.causes, "\n")));
  verdict.set(of_verdict::notes, fmt::format("{}", fmt::join(judged.caveats, "\n")));
  if (judged.worst.empty()) return verdict;
  const Finding& worst = judged.worst[0];
  verdict.set(of_verdict::worst_at, worst.at);
  verdict.set(of_verdict::worst_value, worst.value);
  verdict.set(of_verdict::worst_exact, worst.exact);
  verdict.set(of_verdict::worst_ulps, worst.ulps);
  return verdict;
}

std::pair<std::string, Index> subject_of(const Attributes& verdict) {
  return {verdict[of_verdict::result], verdict[of_verdict::first_case]};
}

}  // namespace

Ledger::Ledger(const Launch& launch, const Deck& deck, OutputRequest request, std::string command,
               report::Console& console)
    : launch_(launch),
      deck_(deck),
      request_(std::move(request)),
      command_(std::move(command)),
      cases_digest_(digest_of_cases(deck)),
      console_(console),
      table_(deck) {
  is_done_ = launch.world().from_root([&] {
    output_ = check_output(request_, deck, cases_digest_);
    if (output_ && output_->earlier) results_ = std::move(*output_->earlier);
    std::string is_done(deck.cases.size(), '0');
    places_.resize(deck.cases.size());
    for (std::size_t place = 0; place < results_.records.size(); ++place) {
      const auto number = static_cast<std::size_t>(results_.records[place].number_in_deck);
      is_done[number] = '1';
      places_[number] = place;
    }
    return is_done;
  });
  results_.path = launch.world().broadcast(results_.path);
}

const Record& Ledger::earlier(std::size_t number) const {
  return results_.records[places_[number]];
}

void Ledger::require_same_problem(std::size_t number, const Trial& trial) const {
  launch_.world().on_root([&] {
    if (earlier(number)[of_case::problem_digest] == to_hex(trial.problem_digest())) return;
    throw InputError(
        fmt::format("{}: cannot resume it, since it was started with different values in {}",
                    results_.path, trial.problem().data()));
  });
}

void Ledger::add_facts(const Attributes& facts) {
  for (const auto& [name, value] : facts) facts_.set_unchecked(name, value);
}

void Ledger::open() {
  if (file_) return;
  const Group& world = launch_.world();
  add_facts(launch_.provenance());
  const bool resumes = !results_.path.empty();
  results_.path = world.from_root([&] {
    if (!output_) output_ = claim_output(request_, deck_);
    return output_->path;
  });
  file_.emplace(world.comm(), results_.path);
  if (!world.is_root()) linger_when_stopped();
  world.on_root([&] {
    const StopLater hold;
    const std::optional<Output> holds_lock = std::exchange(output_, std::nullopt);
    if (resumes) {
      file_->take_over(results_.provenance);
    } else {
      facts_.set(of_run::deck, deck_.text);
      facts_.set(of_run::command, command_);
      facts_.set(of_run::cases, std::ssize(deck_.cases));
      facts_.set(of_run::cases_digest, cases_digest_);
      file_->create(results_.provenance = facts_);
    }
    set_last_words(fmt::format(
        "\nminiapp: stopped by a signal. Finished cases are in {}; add --resume to go on.\n",
        results_.path));
  });
  if (resumes)
    console_.print(fmt::format("Resuming {}, which has {} of {}.\n", results_.path,
                               results_.records.size(), counted(std::ssize(deck_.cases), "case")));
}

/// A signal ends the wait for the lock at once. After that it waits until the lock is given back.
void Ledger::write(const std::function<void()>& step) {
  std::optional<StopLater> hold;
  std::optional<h5::FileLock> lock;
  if (launch_.world().is_root()) lock.emplace(results_.path);
  hold.emplace();
  step();
}

void Ledger::add(std::size_t number, Measurement measurement) {
  const Region region("write");
  measurement.record.number_in_deck = static_cast<Index>(number);
  write([&] {
    file_->write(measurement.record, *deck_.cases[number].problem, measurement.arrays,
                 measurement.owns_arrays);
  });
  if (launch_.world().is_root()) show(results_.records.emplace_back(std::move(measurement.record)));
}

void Ledger::recall(std::size_t number) {
  if (launch_.world().is_root()) show(earlier(number));
}

void Ledger::show(const Record& record) {
  all_within_bounds_ = all_within_bounds_ && !record.broke_bound();
  console_.print(table_.row(record));
}

void Ledger::end_cases() {
  open();
  all_within_bounds_ = !launch_.world().any(!all_within_bounds_);
  std::sort(results_.records.begin(), results_.records.end(),
            [](const Record& a, const Record& b) { return a.number_in_deck < b.number_in_deck; });
  console_.print(table_.legend() + fmt::format("Wrote {} to {}\n",
                                               counted(std::ssize(deck_.cases), "case"),
                                               results_.path));
}

void Ledger::add_verdict(std::size_t first, std::size_t last, const JudgedResult& judged) {
  Attributes& verdict = new_verdicts_.emplace_back(to_store(judged));
  verdict.set(of_verdict::problem, deck_.cases[first].problem->description());
  verdict.set(of_verdict::first_case, static_cast<Index>(first));
  verdict.set(of_verdict::last_case, static_cast<Index>(last));
}

void Ledger::close() {
  launch_.world().on_root([&] {
    std::set<std::pair<std::string, Index>> judged_again;
    for (const Attributes& verdict : new_verdicts_) judged_again.insert(subject_of(verdict));
    std::vector<Attributes>& verdicts = results_.verdicts;
    std::erase_if(verdicts,
                  [&](const Attributes& v) { return judged_again.contains(subject_of(v)); });
    for (const Attributes& earlier : verdicts) {
      if (is_failure(earlier))
        console_.note("the file keeps an earlier job's verdict that " + summary_of(earlier));
    }
    verdicts.insert(verdicts.end(), new_verdicts_.begin(), new_verdicts_.end());
    write([&] { file_->finish(verdicts); });
  });
}

}  // namespace miniapp
