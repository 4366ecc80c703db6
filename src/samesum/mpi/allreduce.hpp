#pragma once
// Exact sums over ranks. No order matters to them, so they suit any decomposition.

#include <span>
#include <vector>

#include "samesum/exact_sum.hpp"
#include "samesum/mpi/communication.hpp"
#include "samesum/range.hpp"

namespace samesum::mpi {

/// The sum of all the terms that any rank has accumulated, rounded once.
template <Real T>
T allreduce(MPI_Comm comm, const ExactAccumulator<T>& mine) {
  auto total = mine.total();
  detail::add_over_ranks(comm, &total);
  return total.template take<T>();
}

/// Replaces each value, on the host, by its sum over the ranks, rounded once. All pass as many.
template <Real T>
void allreduce(MPI_Comm comm, std::span<T> values) {
  constexpr Index at_a_time = 1024;
  const Range all{0, std::ssize(values)};
  const bool is_uneven =
      detail::place_among(comm, all.count).total != all.count * detail::size_of(comm);
  detail::refuse_together(
      comm, is_uneven ? "samesum::mpi::allreduce: the ranks have different numbers of values" : "");
  std::vector<typename ExactAccumulator<T>::Long> totals(
      static_cast<std::size_t>(detail::smaller(all.count, at_a_time)));
  for (Index done = 0; done < all.count; done += at_a_time) {
    const std::span<T> part = values.subspan(
        static_cast<std::size_t>(done), static_cast<std::size_t>(all.slice(done, at_a_time).count));
    for (std::size_t i = 0; i < part.size(); ++i) totals[i].add_value(part[i]);
    detail::add_over_ranks(comm, totals.data(), std::ssize(part));
    for (std::size_t i = 0; i < part.size(); ++i) part[i] = totals[i].template take<T>();
  }
}

}  // namespace samesum::mpi
