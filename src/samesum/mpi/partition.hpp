#pragma once
// This header needs no Kokkos.

#include "samesum/driver/driver.hpp"
#include "samesum/mpi/ranks.hpp"

namespace samesum::mpi {

/// Where each rank's piece lies in the whole. The ordered modes need that, and without this they
/// work it out at every call. The communicator must outlive it.
class Partition {
 public:
  /// Collective. This rank holds `count` terms.
  Partition(MPI_Comm comm, Index count)
      : comm_(comm),
        place_(detail::Ranks(comm).place(
            {"samesum::mpi::Partition", count < 0 ? "the count is negative" : ""}, count)) {}

  [[nodiscard]] MPI_Comm comm() const { return comm_; }
  [[nodiscard]] Range mine() const { return {place_.offset, place_.count}; }
  [[nodiscard]] Index total() const { return place_.total; }

 private:
  MPI_Comm comm_;
  detail::Placement place_;
};

}  // namespace samesum::mpi

namespace samesum::detail {

/// A communicator or a Partition, as the driver takes it.
// NOLINTBEGIN(google-explicit-constructor)
class RankGroup {
 public:
  RankGroup(MPI_Comm comm) : ranks_(comm) {}
  RankGroup(const mpi::Partition& partition)
      : ranks_(partition.comm()),
        place_{partition.mine().first, partition.mine().count, partition.total()},
        is_placed_(true) {}

  operator Group() const { return {ranks_, is_placed_ ? &place_ : nullptr}; }

 private:
  Ranks ranks_;
  Placement place_{};
  bool is_placed_ = false;
};
// NOLINTEND(google-explicit-constructor)

}  // namespace samesum::detail
