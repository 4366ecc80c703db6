#pragma once
// The ranks of a communicator as the driver's peers, and an account of what they cost.

#include <mpi.h>

#include "samesum/driver/peers.hpp"

namespace samesum::mpi {

/// What this rank has spent in MPI inside the library, waiting included.
struct Traffic {
  double seconds = 0;
  Index calls = 0;  // of collectives
  Index bytes = 0;
};

/// The calling thread's running total.
SAMESUM_EXPORT Traffic& traffic();

}  // namespace samesum::mpi

namespace samesum::detail {

/// Throws if the communicator's error handler let a failure return.
void check_mpi(int status);

/// For destructors, which may run after MPI has ended.
void free_comm(MPI_Comm& comm);

/// Adds MPI calls to the traffic, as so many calls that move so many bytes.
template <class Calls>
void account(Index calls, std::size_t bytes, const Calls& make) {
  const double start = MPI_Wtime();
  make();
  mpi::Traffic& total = mpi::traffic();
  total.seconds += MPI_Wtime() - start;
  total.calls += calls;
  total.bytes += static_cast<Index>(bytes);
}

class SAMESUM_EXPORT Ranks final : public Peers {
 public:
  explicit Ranks(MPI_Comm comm);

  [[nodiscard]] bool any(bool yes) const override;
  void add(std::span<std::int64_t> values) const override;
  void add(std::span<float> values) const override;
  void add(std::span<double> values) const override;
  void broadcast(std::span<std::byte> bytes, int root) const override;
  void pass_on(Message& message, bool sends, bool receives) const override;

 private:
  void join_all(Message& message, Join join) const override;
  [[nodiscard]] Index sum_before(Index count) const override;

  template <class T>
  void reduce(std::span<T> values, MPI_Datatype type, MPI_Op operation) const;

  /// For messages between two ranks. Its first use is collective.
  [[nodiscard]] MPI_Comm own_comm() const;

  MPI_Comm comm_;
  mutable MPI_Comm own_comm_ = MPI_COMM_NULL;
};

}  // namespace samesum::detail
