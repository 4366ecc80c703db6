#pragma once
// The library's use of MPI: private communicators, checked calls, and an account of their cost.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>
#include <vector>

#include <mpi.h>

#include "samesum/detail/portability.hpp"

namespace samesum::mpi {

/// What this rank has spent in MPI inside the library, waiting included.
struct Traffic {
  double seconds = 0;
  Index calls = 0;
  Index bytes = 0;
};

/// The calling thread's running total.
inline Traffic& traffic() {
  thread_local Traffic total;
  return total;
}

}  // namespace samesum::mpi

namespace samesum::wire {

/// Throws if the communicator's error handler let a failure return.
void check_mpi(int status);

/// Makes one MPI call that moves so many bytes.
template <class Call>
void communicate(std::size_t bytes, const Call& call) {
  const double start = MPI_Wtime();
  check_mpi(call());
  mpi::Traffic& total = mpi::traffic();
  total.seconds += MPI_Wtime() - start;
  total.calls += 1;
  total.bytes += static_cast<Index>(bytes);
}

template <Real T>
MPI_Datatype mpi_type() {
  return std::is_same_v<T, float> ? MPI_FLOAT : MPI_DOUBLE;
}

int rank_in(MPI_Comm comm);
int size_of(MPI_Comm comm);

/// A duplicate, made on first use and freed with `comm`, whose messages cannot meet the caller's.
MPI_Comm private_copy(MPI_Comm comm);

bool any_rank(MPI_Comm comm, bool yes);

/// Throws std::invalid_argument on every rank if any has a complaint, so that none is left waiting.
void refuse_together(MPI_Comm comm, const std::string& complaint);

/// Where each rank's `count` items start among those of all ranks, and how many there are in all.
struct Placement {
  Index offset;
  Index total;
};
Placement place_among(MPI_Comm comm, Index count);

/// Replaces each of `count` objects of `size` bytes by the join of all ranks', in rank order.
void join_in_order(MPI_Comm comm, void* objects, Index count, std::size_t size,
                   MPI_User_function* join);

/// Gives every rank the forests of all ranks, joined. A message holds O(log n) nodes.
template <class Forest>
void join_forests(MPI_Comm comm, Forest* forests, Index count) {
  // NOLINTNEXTLINE(readability-non-const-parameter): MPI fixes the signature.
  const auto join = [](void* left, void* right, int* length, MPI_Datatype* /*type*/) {
    for (std::size_t at = 0; at < static_cast<std::size_t>(*length) * sizeof(Forest);
         at += sizeof(Forest)) {
      Forest pair[2];  // MPI's buffers may be unaligned.
      memcpy(&pair[0], static_cast<char*>(left) + at, sizeof(Forest));
      memcpy(&pair[1], static_cast<char*>(right) + at, sizeof(Forest));
      pair[0].append(pair[1]);
      memcpy(static_cast<char*>(right) + at, &pair[0], sizeof(Forest));
    }
  };
  join_in_order(comm, forests, count, sizeof(Forest), join);
}

/// Replaces each of `count` long accumulators by its sum over all ranks.
template <class Long>
void add_over_ranks(MPI_Comm comm, Long* totals, Index count = 1) {
  constexpr Index limbs = Long::Digits::limbs;
  std::vector<std::int64_t> all(static_cast<std::size_t>(count * limbs));
  for (Index i = 0; i < count; ++i) {
    totals[i].carry();  // Limbs below 2^32 leave room for 2^30 ranks.
    std::copy_n(totals[i].limbs(), limbs, all.data() + i * limbs);
  }
  communicate(all.size() * sizeof(std::int64_t), [&] {
    return MPI_Allreduce(MPI_IN_PLACE, all.data(), static_cast<int>(all.size()), MPI_INT64_T,
                         MPI_SUM, comm);
  });
  for (Index i = 0; i < count; ++i) {
    totals[i].clear();
    totals[i].add_limbs(all.data() + i * limbs);
  }
}

}  // namespace samesum::wire

namespace samesum::detail {
using namespace wire;
}  // namespace samesum::detail
