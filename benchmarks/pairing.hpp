#pragma once
// Times a call beside its yardstick. The two take turns, so that both meet the same machine.

#include <algorithm>
#include <chrono>
#include <functional>
#include <vector>

#include <benchmark/benchmark.h>

#include "miniapp/model/record.hpp"

namespace bench {

using Work = std::function<void()>;

/// The mean time of enough calls to fill a millisecond.
inline double seconds_for(const Work& work) {
  using Clock = std::chrono::steady_clock;
  const auto start = Clock::now();
  for (int calls = 0;;) {
    for (const int end = 2 * calls + 1; calls < end; ++calls) work();
    const std::chrono::duration<double> spent = Clock::now() - start;
    if (spent.count() >= 1e-3) return spent.count() / calls;
  }
}

/// Reports the median of the turns' ratios as "ratio", and the median times in microseconds.
inline void time_beside(benchmark::State& state, const Work& ours, const Work& yardstick) {
  std::vector<double> our_times;
  std::vector<double> their_times;
  std::vector<double> ratios;
  ours();
  yardstick();
  for ([[maybe_unused]] auto turn : state) {
    their_times.push_back(seconds_for(yardstick));
    our_times.push_back(seconds_for(ours));
    ratios.push_back(our_times.back() / their_times.back());
    state.SetIterationTime(our_times.back());
  }
  state.counters["ratio"] = miniapp::median_of(ratios);
  state.counters["us"] = 1e6 * miniapp::median_of(our_times);
  state.counters["yardstick_us"] = 1e6 * miniapp::median_of(their_times);
}

template <class Body>
void add_benchmark(const std::string& name, int turns, Body body) {
  benchmark::RegisterBenchmark(name.c_str(), std::move(body))
      ->UseManualTime()
      ->Iterations(turns)
      ->Unit(benchmark::kMicrosecond);
}

// Each file adds its own.
void add_integrals();
void add_integral_targets();
void add_device_studies();

}  // namespace bench
