#pragma once
// The processes that share a call. This class is one process alone. mpi/ranks.hpp overrides it, so
// the driver serves both, and the library needs no MPI.

#include <cstddef>
#include <cstdint>
#include <span>
#include <stdexcept>
#include <string>

#include "samesum/core/compiler.hpp"
#include "samesum/core/function_ref.hpp"

namespace samesum::detail {

/// Where one process's items start among those of all, and how many there are in all.
struct Placement {
  Index offset;
  Index total;
};

/// Every function but the first two is collective.
class SAMESUM_EXPORT Peers {
 public:
  /// Makes `right` the join of `left` and itself. Neither need be aligned.
  using Join = void (*)(const std::byte* left, std::byte* right);

  constexpr Peers() = default;
  Peers(const Peers&) = delete;
  Peers& operator=(const Peers&) = delete;
  virtual ~Peers() = default;

  [[nodiscard]] int rank() const { return rank_; }
  [[nodiscard]] int size() const { return size_; }

  /// Throws std::invalid_argument on every process if any has a complaint, so that none is left
  /// waiting. `function` starts the message. They also complain if they differ in `shared`, which
  /// `differing` then describes.
  virtual void refuse_together(const char* function, const std::string& complaint,
                               std::span<const Index> /*shared*/ = {},
                               const char* /*differing*/ = "") const {
    if (!complaint.empty()) throw std::invalid_argument(function + (": " + complaint));
  }

  [[nodiscard]] virtual bool any(bool yes) const { return yes; }
  [[nodiscard]] virtual Placement place(Index count) const { return {0, count}; }

  /// Each replaces the values by their sums over the processes, in any order.
  virtual void add(std::span<std::int64_t> /*values*/) const {}
  virtual void add(std::span<float> /*values*/) const {}
  virtual void add(std::span<double> /*values*/) const {}

  /// Replaces each of `count` objects of `size` bytes by the join of all, in the order of ranks.
  virtual void join_in_order(void* /*objects*/, Index /*count*/, std::size_t /*size*/,
                             Join /*join*/) const {}

  virtual void broadcast(std::span<std::byte> /*bytes*/, int /*root*/) const {}

  /// The processes hold consecutive pieces of a sequence that is cut into chunks. A chunk belongs
  /// to the process that holds its start. Each sends its `head`, which lies `head_place` bytes into
  /// a chunk of an earlier process, and fills its own last chunk from byte `held` on.
  virtual void pass_heads_back(bool /*owns_a_chunk*/, std::span<const std::byte> /*head*/,
                               Index /*head_place*/, std::span<std::byte> /*last_chunk*/,
                               Index /*held*/) const {}

 protected:
  Peers(int rank, int size) : rank_(rank), size_(size) {}

 private:
  int rank_ = 0;
  int size_ = 1;
};

SAMESUM_EXPORT extern const Peers alone;

/// The processes of a two-dimensional grid.
struct PeerGrid {
  const Peers& all = alone;
  const Peers& same_row = alone;
  const Peers& same_column = alone;
};

}  // namespace samesum::detail
