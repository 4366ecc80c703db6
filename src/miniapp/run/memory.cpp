#include "miniapp/run/memory.hpp"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <limits>
#include <map>
#include <utility>

#include <fmt/format.h>
#include <sys/resource.h>

#include "miniapp/kernels/kernels.hpp"
#include "miniapp/kernels/partition.hpp"
#include "miniapp/kernels/runtime.hpp"
#include "miniapp/model/errors.hpp"
#include "miniapp/report/units.hpp"
#include "miniapp/run/system_file.hpp"

namespace miniapp {
namespace {

constexpr double unlimited = std::numeric_limits<double>::infinity();

/// One group's limit, less what it uses. The kernel gives up cached files before it kills a job.
double room_in_group(const std::filesystem::path& group, bool is_unified) {
  const auto number = [&](const char* file, const std::string& label = "") {
    return read_system_number(group / file, label);
  };
  const std::optional<double> limit = number(is_unified ? "memory.max" : "memory.limit_in_bytes");
  if (!limit) return unlimited;
  double used = number(is_unified ? "memory.current" : "memory.usage_in_bytes").value_or(0);
  // These leave out tmpfs and shared memory, which `file` and `cache` count and nothing can evict.
  for (const std::string list : {"active_file", "inactive_file"})
    used -= number("memory.stat", is_unified ? list : "total_" + list).value_or(0);
  return *limit - std::clamp(used, 0.0, *limit);
}

double address_space_left() {
  rlimit limit{};
  if (getrlimit(RLIMIT_AS, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) return unlimited;
  return static_cast<double>(limit.rlim_cur) -
         1024 * read_system_number("/proc/self/status", "VmSize:").value_or(0);
}

Footprint footprint_of(const Case& task, Call call, bool judges) {
  const Problem& problem = *task.problem;
  const auto bytes = [&](const Block& block) {
    return static_cast<double>(block.size()) * bytes_of(problem.precision);
  };
  const double operands = bytes(call.a.block) + bytes(call.b.block);
  const double result = bytes(call.result.block);
  // Verifying keeps the exact result and the magnitudes, sets the operands' signs aside, and may
  // store bounds.
  const double references =
      task.verify
          ? 2 * result +
                (is_reproducible(task.mode) ? 0 : 8 * static_cast<double>(call.result.block.size()))
          : 0;
  const double working = operands * (task.verify ? 1.04 : 1) + result;
  Footprint footprint{working + references, 0};
  if (is_device(task.backend))
    footprint = {result + references +
                     (problem.a.array || problem.a.sparse || problem.b.array ? operands : 0),
                 working + result};
  // Verifying makes an exact call, whose workspace the pool then keeps.
  samesum::WorkspaceBytes workspace = workspace_bytes(call);
  if (task.verify && std::exchange(call.mode, Mode::exact) != Mode::exact) {
    const samesum::WorkspaceBytes exact = workspace_bytes(call);
    workspace = {std::max(workspace.host, exact.host), std::max(workspace.device, exact.device)};
  }
  footprint.host += static_cast<double>(workspace.host);
  footprint.device += static_cast<double>(workspace.device);
  if (judges) {
    // Rank 0 judges alone, perhaps in f64, with the whole of every array.
    const Share whole = share_of(problem, 0, 1);
    Call alone =
        describe_call(task.backend, problem, task.layout, {whole.a, whole.b, whole.result});
    const double judging =
        8 * static_cast<double>(whole.a.size() + whole.b.size() + 6 * whole.result.size()) +
        static_cast<double>(workspace_bytes(std::move(alone)).host);
    footprint = {std::max(footprint.host, judging),
                 is_device(task.backend) ? std::max(footprint.device, judging) : 0};
  }
  return footprint;
}

}  // namespace

double control_group_room(const std::filesystem::path& root) {
  double room = unlimited;
  std::ifstream groups(root / "proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    const bool is_unified = line.starts_with("0::");
    if (!is_unified && line.find(":memory:") == std::string::npos) continue;
    const std::filesystem::path top =
        root / (is_unified ? "sys/fs/cgroup" : "sys/fs/cgroup/memory");
    for (std::filesystem::path group = line.substr(line.find('/') + 1);;
         group = group.parent_path()) {
      room = std::min(room, room_in_group(top / group, is_unified));
      if (!group.has_relative_path()) break;
    }
  }
  return room;
}

std::vector<Footprint> footprints_of(const Group& world, const Deck& deck) {
  std::vector<Footprint> footprints;
  std::map<int, Partition> partitions;  // by the rows of their grids
  for (const Case& task : deck.cases) {
    const Share share = share_of(*task.problem, world.rank(), world.size());
    Call call =
        describe_call(task.backend, *task.problem, task.layout, {share.a, share.b, share.result});
    call.mode = task.mode;
    if (share.is_joint)
      call.partition = &partitions.try_emplace(share.grid_rows, world.comm(), share).first->second;
    footprints.push_back(footprint_of(task, call, !deck.judged.empty() && world.is_root()));
  }
  return footprints;
}

void require_memory(const Launch& launch, const Deck& deck,
                    const std::vector<Footprint>& footprints) {
  const Group& world = launch.world();
  std::vector<double> mine;
  std::vector<double> on_device;
  for (const Footprint& footprint : footprints) {
    mine.push_back(footprint.host);
    on_device.push_back(footprint.device);
  }
  const std::vector<double> on_node = launch.node().each(mine, MPI_SUM);
  const double node_room =
      std::min(1024 * read_system_number("/proc/meminfo", "MemAvailable:").value_or(unlimited),
               control_group_room());
  const double rank_room = address_space_left();
  const double device_room = device_facts().free_bytes / ranks_on_my_device(launch.node());
  world.together([&] {
    for (std::size_t i = 0; i < mine.size(); ++i) {
      const auto require = [&](double needed, double room, const std::string& where) {
        if (needed <= room) return;
        throw InputError(fmt::format(
            "{}: {} needs {} of memory {}, and {} is available. Use smaller sizes, or more nodes",
            deck.path, deck.cases[i].problem->description(), report::bytes_text(needed), where,
            report::bytes_text(room)));
      };
      require(on_node[i], node_room, "on a node with " + counted(launch.node().size(), "rank"));
      require(mine[i], rank_room, "for one rank under `ulimit -v`");
      require(on_device[i], device_room, "on a rank's GPU");
    }
  });
}

Index peak_bytes() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return Index{usage.ru_maxrss} * 1024;
}

}  // namespace miniapp
