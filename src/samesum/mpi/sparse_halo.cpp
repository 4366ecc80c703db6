#include "samesum/mpi/sparse_halo.hpp"

#include <algorithm>
#include <exception>

namespace samesum::detail {

template <class T>
void Halo::trade(MPI_Datatype type, const std::vector<Transfer>& sends, const T* from,
                 const std::vector<Transfer>& receives, T* to,
                 FunctionRef<void()> meanwhile) const {
  if (sends.empty() && receives.empty()) return meanwhile();
  std::vector<MPI_Request> requests(sends.size() + receives.size());
  std::size_t count = 0;
  for (const Transfer& send : sends) count += static_cast<std::size_t>(send.elements.count);
  account(1, count * sizeof(T), [&] {
    MPI_Request* next = requests.data();
    for (const auto& [rank, part] : receives)
      check_mpi(
          MPI_Irecv(to + part.first, static_cast<int>(part.count), type, rank, 0, comm_, next++));
    for (const auto& [rank, part] : sends)
      check_mpi(
          MPI_Isend(from + part.first, static_cast<int>(part.count), type, rank, 0, comm_, next++));
  });
  // The buffers must outlive the messages.
  std::exception_ptr failure;
  try {
    meanwhile();
  } catch (...) {
    failure = std::current_exception();
  }
  account(0, 0, [&] {
    for (MPI_Request& request : requests) check_mpi(MPI_Wait(&request, MPI_STATUS_IGNORE));
  });
  if (failure) std::rethrow_exception(failure);
}

template void Halo::trade(MPI_Datatype, const std::vector<Transfer>&, const float*,
                          const std::vector<Transfer>&, float*, FunctionRef<void()>) const;
template void Halo::trade(MPI_Datatype, const std::vector<Transfer>&, const double*,
                          const std::vector<Transfer>&, double*, FunctionRef<void()>) const;

Halo::Halo(MPI_Comm comm, Range own, const std::vector<Index>& needed)
    : needed_count_(std::ssize(needed)) {
  const Ranks ranks(comm);
  if (ranks.size() == 1) return;
  const auto size = static_cast<std::size_t>(ranks.size());
  std::vector<Index> ends(size);
  account(2, sizeof(Index), [&] {
    check_mpi(MPI_Comm_dup(comm, &comm_));
    const Index end = own.end();
    check_mpi(MPI_Allgather(&end, 1, MPI_INT64_T, ends.data(), 1, MPI_INT64_T, comm_));
  });

  // Each needed element is asked for by its place in its owner's piece.
  std::vector<std::int32_t> places(needed.size());
  std::vector<int> asked(size);
  Index next = 0;
  for (int rank = 0; rank < ranks.size(); ++rank) {
    const Index first = next;
    const Index start = rank == 0 ? 0 : ends[rank - 1];
    for (; next < needed_count_ && needed[next] < ends[rank]; ++next)
      places[next] = static_cast<std::int32_t>(needed[next] - start);
    if (rank == ranks.rank()) {
      first_kept_ = first;
      kept_.assign(places.begin() + first, places.begin() + next);
    } else if (next > first) {
      receives_.push_back({rank, {first, next - first}});
      asked[rank] = static_cast<int>(next - first);
    }
  }
  account(1, size * sizeof(int), [&] {
    check_mpi(MPI_Alltoall(MPI_IN_PLACE, 1, MPI_INT, asked.data(), 1, MPI_INT, comm_));
  });
  Index sent_count = 0;
  for (int rank = 0; rank < ranks.size(); ++rank) {
    if (asked[rank] > 0) sends_.push_back({rank, {sent_count, asked[rank]}});
    sent_count += asked[rank];
  }
  sent_.resize(static_cast<std::size_t>(sent_count));
  // The requests travel the other way from the elements.
  trade(MPI_INT32_T, receives_, places.data(), sends_, sent_.data(), [] {});
}

Halo::~Halo() { free_comm(comm_); }

}  // namespace samesum::detail
