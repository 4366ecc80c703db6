#include "miniapp/run/experiment.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <random>

#include <fmt/format.h>

#include "miniapp/kernels/runtime.hpp"
#include "miniapp/run/sensors.hpp"
#include "miniapp/run/statistics.hpp"

namespace miniapp {
namespace {

/// The chance that any interval of one comparison misses, shared equally among its patterns.
constexpr double risk = 0.05;

using CaseNumbers = std::vector<std::size_t>;

/// The deck puts `normal` first in each, and the control second.
std::vector<CaseNumbers> comparisons_in(const Deck& deck) {
  std::map<std::string, std::size_t> places;
  std::vector<CaseNumbers> comparisons;
  for (std::size_t number = 0; number < deck.cases.size(); ++number) {
    const Case& task = deck.cases[number];
    const Problem& p = *task.problem;
    const std::string key =
        fmt::format("{} {} {} {} {} {} {}", name_of(p.kernel), p.sizes(), name_of(p.precision),
                    p.seed, name_of(task.mode), name_of(task.backend), name_of(task.layout));
    const auto [place, is_new] = places.try_emplace(key, comparisons.size());
    if (is_new) comparisons.emplace_back();
    comparisons[place->second].push_back(number);
  }
  return comparisons;
}

struct Visits {
  std::vector<Timing> timings;
  std::map<std::string, std::vector<double>> readings;
};

class Comparison {
 public:
  Comparison(const Group& world, const Deck& deck, const CaseNumbers& numbers)
      : deck_(deck),
        numbers_(numbers),
        first_(deck.cases[numbers[0]]),
        trial_(world, *first_.problem, first_.backend, first_.layout),
        sensors_(is_device(first_.backend) ? device_facts().bus_id : ""),
        visits_(numbers.size()) {}

  void run_rounds(const Experiment& experiment, report::Console& console) {
    // A fresh order for each run, or a drift would meet the same patterns every time.
    std::mt19937_64 random(trial_.group().sum(Digest{std::random_device()()}));
    std::vector<std::size_t> order(numbers_.size());
    std::iota(order.begin(), order.end(), 0);
    trial_.run_for(first_.mode, 10 * experiment.visit_seconds);
    for (int round = 1; round <= experiment.rounds; ++round) {
      console.working_on(fmt::format("{}, {}: round {} of {}", first_.problem->sizes(),
                                     name_of(first_.mode), round, experiment.rounds));
      std::shuffle(order.begin(), order.end(), random);
      for (const std::size_t i : order) visit(i, experiment.visit_seconds);
    }
  }

  void record(Ledger& ledger) {
    for (std::size_t i = 0; i < numbers_.size(); ++i) {
      if (ledger.has(numbers_[i])) {
        ledger.recall(numbers_[i]);
        continue;
      }
      const Case& task = deck_.cases[numbers_[i]];
      trial_.load(*task.problem);
      const Reference reference = task.verify ? trial_.compute_reference() : Reference{};
      trial_.run(task.mode);
      Measurement measurement = measure(trial_, task, visits_[i].timings, &reference);
      add_ratio(i, measurement.record);
      add_readings(i, measurement.record);
      ledger.add(numbers_[i], std::move(measurement));
    }
  }

 private:
  /// The first half lets clocks and caches settle to this data; the second is timed.
  void visit(std::size_t i, double seconds) {
    trial_.load(*deck_.cases[numbers_[i]].problem);
    trial_.run_for(first_.mode, seconds / 2);
    sensors_.start();
    visits_[i].timings.push_back(trial_.run_for(first_.mode, seconds / 2));
    const SensorReading reading = sensors_.read();
    visits_[i].readings["clock_mhz"].push_back(reading.clock_mhz);
    visits_[i].readings["power_watts"].push_back(reading.power_watts);
    visits_[i].readings["throttling"].push_back(reading.throttling);
  }

  [[nodiscard]] Interval ratio_of(std::size_t i) const {
    std::vector<double> ratios;
    for (std::size_t round = 0; round < visits_[i].timings.size(); ++round) {
      ratios.push_back(visits_[i].timings[round].seconds / visits_[0].timings[round].seconds);
    }
    return median_interval(ratios, risk / static_cast<double>(numbers_.size() - 1));
  }

  void add_ratio(std::size_t i, Record& record) const {
    if (i == 0) return;
    const Interval ratio = ratio_of(i);
    record.set(of_case::ratio, ratio.middle);
    record.set(of_case::ratio_low, ratio.low);
    record.set(of_case::ratio_high, ratio.high);
    record.set(of_case::finding, finding_of(ratio, ratio_of(1)));
  }

  void add_readings(std::size_t i, Record& record) const {
    std::vector<std::string> absent;
    for (const auto& [name, values] : visits_[i].readings) {
      if (std::isnan(median_of(values))) {
        absent.push_back(name);
      } else {
        record.series[name] = values;
      }
    }
    record.set(of_case::missing_sensors, listed(absent));
  }

  const Deck& deck_;
  const CaseNumbers& numbers_;
  const Case& first_;
  Trial trial_;
  Sensors sensors_;
  std::vector<Visits> visits_;
};

}  // namespace

void run_experiment(const Group& world, const Deck& deck, Ledger& ledger,
                    report::Console& console) {
  for (const CaseNumbers& numbers : comparisons_in(deck)) {
    if (std::ranges::all_of(numbers, [&](std::size_t number) { return ledger.has(number); })) {
      for (const std::size_t number : numbers) ledger.recall(number);
      continue;
    }
    Comparison comparison(world, deck, numbers);
    ledger.open();
    comparison.run_rounds(deck.experiment.value(), console);
    comparison.record(ledger);
  }
}

}  // namespace miniapp
