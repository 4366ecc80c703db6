#pragma once
// The processes that share a call. This class is one process alone. mpi/ranks.hpp overrides it, so
// the driver serves both, and the library needs no MPI.

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "samesum/core/compiler.hpp"
#include "samesum/core/function_ref.hpp"

namespace samesum::detail {

/// Where one process's `count` items start among those of all, and how many there are in all.
struct Placement {
  Index offset;
  Index count;
  Index total;
};

/// What must be in order on every process before a call may go on.
struct Agreement {
  /// Starts any message.
  const char* function;
  /// This process's mistake, if it has one.
  std::string complaint{};
  /// Values that must be the same on all, and their names.
  std::array<Index, 6> shared{};
  const char* shared_names = "";
};

using Message = std::vector<std::byte>;

/// Every function but the first two is collective.
class SAMESUM_EXPORT Peers {
 public:
  /// Makes `left` the join of itself and the message of the processes that follow.
  using Join = FunctionRef<void(Message& left, Message& right)>;

  constexpr Peers() = default;
  Peers(const Peers&) = delete;
  Peers& operator=(const Peers&) = delete;
  virtual ~Peers() = default;

  [[nodiscard]] int rank() const { return rank_; }
  [[nodiscard]] int size() const { return size_; }

  /// Replaces the message by the join of all, in the order of ranks. Every process joins the same
  /// pairs, and so gets the same bytes. A breach of the agreement travels in the same messages, and
  /// throws std::invalid_argument on every process, so that none is left waiting.
  void exchange(const Agreement& agreement, Message& message, Join join) const;
  /// The same with no message.
  void agree(const Agreement& agreement) const {
    if (size_ == 1 && agreement.complaint.empty()) return;
    Message none;
    exchange(agreement, none, [](Message&, Message&) {});
  }
  [[nodiscard]] Placement place(const Agreement& agreement, Index count) const;

  [[nodiscard]] virtual bool any(bool yes) const { return yes; }

  /// Each replaces the values by their sums over the processes, in any order.
  virtual void add(std::span<std::int64_t> /*values*/) const {}
  virtual void add(std::span<float> /*values*/) const {}
  virtual void add(std::span<double> /*values*/) const {}

  virtual void broadcast(std::span<std::byte> /*bytes*/, int /*root*/) const {}

  /// Sends the message to the next process, or replaces it by that of the one before, or both. Only
  /// neighbours take part, and they must agree on who sends.
  virtual void pass_on(Message& /*message*/, bool /*sends*/, bool /*receives*/) const {}

 protected:
  Peers(int rank, int size) : rank_(rank), size_(size) {}

 private:
  /// As `exchange`, with no agreement. The messages may differ in size.
  virtual void join_all(Message& /*message*/, Join /*join*/) const {}
  /// The sum of the counts of the processes before this one.
  [[nodiscard]] virtual Index sum_before(Index /*count*/) const { return 0; }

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
