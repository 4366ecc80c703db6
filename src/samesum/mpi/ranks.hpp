#pragma once
// The ranks of a communicator as the driver's peers, and an account of what they cost.

#include <mpi.h>

#include "samesum/driver/peers.hpp"

namespace samesum::mpi {

/// What this rank has spent in MPI inside the library, waiting included.
struct Traffic {
  double seconds = 0;
  Index calls = 0;
  Index bytes = 0;
};

/// The calling thread's running total.
SAMESUM_EXPORT Traffic& traffic();

}  // namespace samesum::mpi

namespace samesum::detail {

/// Throws if the communicator's error handler let a failure return.
void check_mpi(int status);

class SAMESUM_EXPORT Ranks final : public Peers {
 public:
  explicit Ranks(MPI_Comm comm);

  void refuse_together(const char* function, const std::string& complaint,
                       std::span<const Index> shared, const char* differing) const override;
  [[nodiscard]] bool any(bool yes) const override;
  [[nodiscard]] Placement place(Index count) const override;
  void add(std::span<std::int64_t> values) const override;
  void add(std::span<float> values) const override;
  void add(std::span<double> values) const override;
  void join_in_order(void* objects, Index count, std::size_t size, Join join) const override;
  void broadcast(std::span<std::byte> bytes, int root) const override;
  void pass_heads_back(bool owns_a_chunk, std::span<const std::byte> head, Index head_place,
                       std::span<std::byte> last_chunk, Index held) const override;

 private:
  template <class T>
  void reduce(std::span<T> values, MPI_Datatype type, MPI_Op operation) const;

  MPI_Comm comm_;
};

}  // namespace samesum::detail
