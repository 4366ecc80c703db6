#include "samesum/mpi/allreduce.hpp"

#include <vector>

#include "samesum/driver/exchange.hpp"
#include "samesum/range.hpp"

namespace samesum::mpi {

template <Real T>
T allreduce(MPI_Comm comm, const ExactAccumulator<T>& mine) {
  auto total = mine.total();
  detail::add_over_peers(detail::Ranks(comm), &total);
  return total.template take<T>();
}

template <Real T>
void allreduce(MPI_Comm comm, std::span<T> values) {
  constexpr Index at_a_time = 1024;
  const detail::Ranks ranks(comm);
  const Range all{0, std::ssize(values)};
  ranks.refuse_together("samesum::mpi::allreduce", "", {&all.count, 1}, "the number of values");
  std::vector<typename ExactAccumulator<T>::Long> totals(
      static_cast<std::size_t>(detail::smaller(all.count, at_a_time)));
  for (Index done = 0; done < all.count; done += at_a_time) {
    const std::span<T> part = values.subspan(
        static_cast<std::size_t>(done), static_cast<std::size_t>(all.slice(done, at_a_time).count));
    for (std::size_t i = 0; i < part.size(); ++i) totals[i].add_value(part[i]);
    detail::add_over_peers(ranks, totals.data(), std::ssize(part));
    for (std::size_t i = 0; i < part.size(); ++i) part[i] = totals[i].template take<T>();
  }
}

template float allreduce(MPI_Comm, const ExactAccumulator<float>&);
template double allreduce(MPI_Comm, const ExactAccumulator<double>&);
template void allreduce(MPI_Comm, std::span<float>);
template void allreduce(MPI_Comm, std::span<double>);

}  // namespace samesum::mpi
