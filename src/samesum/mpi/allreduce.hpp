#pragma once
// Exact sums over ranks. No order matters to them, so they suit any decomposition. Each takes one
// collective, and a second only if it leaves a sum undecided. This header needs no Kokkos.

#include <span>

#include "samesum/driver/driver.hpp"
#include "samesum/exact_accumulator.hpp"
#include "samesum/mpi/ranks.hpp"

namespace samesum::mpi {

/// Sets each result to the sum of all the terms that any rank has put into that accumulator,
/// rounded once. All pass as many.
template <Real T>
void allreduce(MPI_Comm comm, std::span<const ExactAccumulator<std::type_identity_t<T>>> mine,
               std::span<T> results) {
  detail::add_over_peers("samesum::mpi::allreduce", detail::Ranks(comm), mine, results);
}

template <Real T>
T allreduce(MPI_Comm comm, const ExactAccumulator<T>& mine) {
  T result = 0;
  allreduce(comm, std::span(&mine, 1), std::span(&result, 1));
  return result;
}

/// Replaces each value, on the host, by its sum over the ranks, rounded once. All pass as many.
template <Real T>
void allreduce(MPI_Comm comm, std::span<T> values) {
  detail::add_over_peers("samesum::mpi::allreduce", detail::Ranks(comm), values);
}

}  // namespace samesum::mpi
