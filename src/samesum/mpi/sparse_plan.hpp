#pragma once
// The compiled part of sparse matvec across ranks. It needs no Kokkos.

#include "samesum/driver/sparse.hpp"
#include "samesum/mpi/ranks.hpp"

namespace samesum::detail {

/// As SparsePlan, where each rank holds some rows and a piece of x. Every function is collective.
template <Real T>
class SAMESUM_EXPORT SparsePlanOnRanks {
 public:
  /// `mine.columns` is the length of this rank's piece of x, and its column indices are global.
  SparsePlanOnRanks(const char* function, MPI_Comm comm, SparseEngine<T>& engine,
                    const Csr<T>& mine, PackRows<T> pack = pack_in_slices<T>);

  [[nodiscard]] const SparseShape& shape() const { return shape_; }

  Index matvec(const char* function, SparseEngine<T>& engine, Mode mode,
               const SparseProduct<T>& product) const;

 private:
  struct Parts;

  MPI_Comm comm_;
  SparseShape shape_;
  std::shared_ptr<const Parts> parts_;
};

}  // namespace samesum::detail
