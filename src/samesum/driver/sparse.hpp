#pragma once
// The compiled calls behind sparse matvec and scatter-add. As in driver.hpp, each checks its
// arguments, sets the floating-point environment, and waits. `function` starts any message.

#include <memory>
#include <string>

#include "samesum/driver/sparse_engine.hpp"

namespace samesum::detail {

template <Real T>
struct SortedRows;

/// Rows of a matrix in the form that some method wants.
template <Real T>
class SAMESUM_EXPORT PackedRows {
 public:
  PackedRows() = default;
  virtual ~PackedRows() = default;
  PackedRows(const PackedRows&) = delete;
  PackedRows& operator=(const PackedRows&) = delete;

  /// Writes these rows' outputs and no others, and returns how many fell back.
  virtual Index multiply(SparseEngine<T>& engine, Mode mode, Strided<const T> x,
                         const Output<T>& out) const = 0;
};

template <Real T>
using PackRows = std::shared_ptr<const PackedRows<T>> (*)(SparseEngine<T>&, const SortedRows<T>&);

/// The form that the engines take.
template <Real T>
SAMESUM_EXPORT std::shared_ptr<const PackedRows<T>> pack_in_slices(SparseEngine<T>& engine,
                                                                   const SortedRows<T>& rows);

/// What every plan knows of this process's part of a matrix.
struct SparseShape {
  Index rows = 0;
  /// The length of x.
  Index columns = 0;
  Index entries = 0;
  /// See SparseEngine::place.
  int place = 0;
};

/// A checked copy of a matrix, in an engine's memory. Copies share it, and any number of threads
/// may use it at once.
template <Real T>
class SAMESUM_EXPORT SparsePlan {
 public:
  SparsePlan(const char* function, SparseEngine<T>& engine, const Csr<T>& a,
             PackRows<T> pack = pack_in_slices<T>);

  [[nodiscard]] const SparseShape& shape() const { return shape_; }

  /// Returns how many outputs needed the exact fallback.
  Index matvec(const char* function, SparseEngine<T>& engine, Mode mode,
               const SparseProduct<T>& product) const;

 private:
  SparseShape shape_;
  std::shared_ptr<const PackedRows<T>> rows_;
};

template <Real T>
SAMESUM_EXPORT void scatter_add(const char* function, SparseEngine<T>& engine,
                                const Scatter<T>& scatter);

}  // namespace samesum::detail
