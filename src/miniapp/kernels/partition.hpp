#pragma once
// How a problem is spread over ranks.

#include <memory>

#include <mpi.h>

#include "miniapp/model/shape.hpp"

namespace samesum::mpi {
class Grid;
}

namespace miniapp {

struct Problem;

/// What one rank holds.
struct Share {
  Block a;
  Block b;
  Block result;
  /// Ranks that computed a result together all hold it. One of them counts and stores it.
  bool owns_result = true;
  /// The same for the blocks of a and b, where several ranks hold one.
  std::array<bool, 2> owns_operand{true, true};
  /// False if the ranks have outputs to themselves, and need nothing from each other.
  bool is_joint = true;
  int grid_rows = 1;
  int grid_columns = 1;
};

Share share_of(const Problem& problem, int rank, int ranks);

/// The communicators for a problem. Construction is collective.
class Partition {
 public:
  Partition(MPI_Comm comm, const Share& share);
  ~Partition();
  Partition(const Partition&) = delete;
  Partition& operator=(const Partition&) = delete;

  [[nodiscard]] const samesum::mpi::Grid& grid() const { return *grid_; }

 private:
  std::unique_ptr<samesum::mpi::Grid> grid_;
};

/// This rank's running totals inside the library's MPI calls.
struct Traffic {
  double seconds;
  Index calls;
  Index bytes;
};
Traffic traffic_so_far();

}  // namespace miniapp
