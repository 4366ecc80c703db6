#pragma once
// What a deck will need, and whether the machine has it.

#include <filesystem>

#include "miniapp/model/problem.hpp"
#include "miniapp/run/launch.hpp"

namespace miniapp {

struct Footprint {
  double host = 0;
  double device = 0;
};

/// Collective. The bytes that this rank holds at the peak of each case.
std::vector<Footprint> footprints_of(const Group& world, const Deck& deck);

/// The bytes that this process's control group, and each above it, can still give. Batch systems
/// and containers limit a job in this way. `root` holds /proc and /sys.
double control_group_room(const std::filesystem::path& root = "/");

/// Collective. Throws InputError, with the numbers, if some node or device cannot hold some case.
void require_memory(const Launch& launch, const Deck& deck,
                    const std::vector<Footprint>& footprints);

/// The most that this process has had in memory.
Index peak_bytes();

}  // namespace miniapp
