#pragma once

#include <vector>

#include "samesum/mpi/ranks.hpp"
#include "samesum/range.hpp"

namespace samesum::detail {

/// Who sends which elements of a vector to whom. Making one, and exchanging, are collective.
class Halo {
 public:
  /// This rank holds the elements `own`, and needs those in `needed`, which rise.
  Halo(MPI_Comm comm, Range own, const std::vector<Index>& needed);
  ~Halo();
  Halo(const Halo&) = delete;
  Halo& operator=(const Halo&) = delete;

  [[nodiscard]] Index needed_count() const { return needed_count_; }
  /// The places in this rank's piece of the elements that it sends, in the order of sending.
  [[nodiscard]] const std::vector<std::int32_t>& sent() const { return sent_; }
  /// The same for those that it needs itself, which are the needed ones from `first_kept` on.
  [[nodiscard]] const std::vector<std::int32_t>& kept() const { return kept_; }
  [[nodiscard]] Index first_kept() const { return first_kept_; }

  /// Fills the places in `needed` of other ranks' elements, and calls `meanwhile` as they travel.
  template <Real T>
  void exchange(const T* outgoing, T* needed, FunctionRef<void()> meanwhile) const {
    trade(sizeof(T) == 4 ? MPI_FLOAT : MPI_DOUBLE, sends_, outgoing, receives_, needed, meanwhile);
  }

 private:
  struct Transfer {
    int rank;
    Range elements;
  };

  template <class T>
  void trade(MPI_Datatype type, const std::vector<Transfer>& sends, const T* from,
             const std::vector<Transfer>& receives, T* to, FunctionRef<void()> meanwhile) const;

  /// A duplicate, so that the caller's messages and other matrices' cannot meet these.
  MPI_Comm comm_ = MPI_COMM_NULL;
  std::vector<Transfer> sends_;
  std::vector<Transfer> receives_;
  std::vector<std::int32_t> sent_;
  std::vector<std::int32_t> kept_;
  Index first_kept_ = 0;
  Index needed_count_;
};

}  // namespace samesum::detail
