#pragma once
// Exact sums over ranks. No order matters to them, so they suit any decomposition. This header
// needs no Kokkos.

#include <span>

#include "samesum/exact_accumulator.hpp"
#include "samesum/mpi/ranks.hpp"

namespace samesum::mpi {

/// The sum of all the terms that any rank has accumulated, rounded once.
template <Real T>
SAMESUM_EXPORT T allreduce(MPI_Comm comm, const ExactAccumulator<T>& mine);

/// Replaces each value, on the host, by its sum over the ranks, rounded once. All pass as many.
template <Real T>
SAMESUM_EXPORT void allreduce(MPI_Comm comm, std::span<T> values);

}  // namespace samesum::mpi
