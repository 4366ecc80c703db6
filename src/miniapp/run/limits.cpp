#include "miniapp/run/limits.hpp"

#include <algorithm>
#include <array>
#include <map>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "miniapp/report/units.hpp"
#include "miniapp/run/measure.hpp"

namespace miniapp {

std::vector<RankRate> rates_alone(const Group& world, const Deck& deck, double seconds) {
  struct Measured {
    std::array<char, MPI_MAX_PROCESSOR_NAME> host{};
    double rate = 0;
  } mine;
  int length = 0;
  MPI_Get_processor_name(mine.host.data(), &length);

  const Case& first = deck.cases[0];
  std::optional<Trial> trial;
  world.together(
      [&] { trial.emplace(Group(MPI_COMM_SELF), *first.problem, first.backend, first.layout); });
  // Noise only slows a call, so the best of several turns is the nearest to the limit.
  constexpr int turns = 8;
  for (int turn = 0; turn < turns; ++turn) {
    for (const Case& task : deck.cases) {
      // Ranks that share a memory bus or a power budget must load it at the same time.
      world.barrier();
      Record record = describe(task);
      record.series["seconds"] = {trial->run_for(task.mode, seconds / turns).seconds};
      mine.rate = std::max(mine.rate, record.rate());
    }
  }

  std::vector<Measured> all(static_cast<std::size_t>(world.size()));
  MPI_Allgather(&mine, sizeof(mine), MPI_BYTE, all.data(), sizeof(mine), MPI_BYTE, world.comm());
  std::vector<RankRate> ranks;
  ranks.reserve(all.size());
  for (const Measured& rank : all) ranks.push_back({rank.host.data(), rank.rate});
  return ranks;
}

std::string slow_ranks(const std::vector<RankRate>& ranks, const std::string& measure) {
  constexpr double least_share = 0.8;
  // The upper median, so that a slow node is found when it is one of two.
  std::vector<RankRate> by_rate = ranks;
  std::ranges::sort(by_rate, {}, &RankRate::rate);
  const double usual = by_rate[by_rate.size() / 2].rate;

  std::map<std::string, std::vector<std::string>> by_host;
  for (std::size_t rank = 0; rank < ranks.size(); ++rank) {
    if (const double share = ranks[rank].rate / usual; share < least_share)
      by_host[ranks[rank].host].push_back(
          fmt::format("rank {} has {}", rank, report::percent_text(share)));
  }
  std::string text;
  for (const auto& [host, slow] : by_host)
    text += fmt::format("Slow on {}: {} of the median {}.\n", host, fmt::join(slow, ", "), measure);
  return text;
}

}  // namespace miniapp
