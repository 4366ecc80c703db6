#pragma once
// Where the ranks were put, and how many threads each should therefore run.

#include <string>

#include "miniapp/model/record.hpp"
#include "miniapp/run/group.hpp"

namespace miniapp {

/// Construction, destruction, `summary` and `provenance` are collective.
class Launch {
 public:
  explicit Launch(const Group& world);
  ~Launch();
  Launch(const Launch&) = delete;
  Launch& operator=(const Launch&) = delete;

  [[nodiscard]] const Group& world() const { return world_; }
  /// The ranks that share this one's memory.
  [[nodiscard]] const Group& node() const { return node_; }

  /// This rank's share of its cores, or zero if the user has chosen.
  [[nodiscard]] int default_threads() const;

  /// Ranks, threads, binding and devices, then a line on mending the launch if it wastes cores.
  [[nodiscard]] std::string summary() const;

  /// The build, the machine and the time. Whole on rank 0 only.
  [[nodiscard]] Attributes provenance() const;

 private:
  Group world_;
  Group node_;
  int my_cores_ = 0;       // that this rank may run on
  double fair_cores_ = 0;  // the same, divided among the ranks that may run on each
  int node_cores_ = 0;     // that the job may use on this node
};

/// How many ranks of the node use the same GPU as this one. Collective.
int ranks_on_my_device(const Group& node);

}  // namespace miniapp
