#pragma once
// A sparse matrix on its way from the caller's arrays to a plan.

#include <string>
#include <vector>

#include "samesum/driver/sparse.hpp"

namespace samesum::detail {

/// Checked rows on the host, each with its entries in the order of docs/order.md.
template <Real T>
struct SortedRows {
  struct Entry {
    Index column;
    T value;
  };

  Index columns = 0;
  std::vector<Index> starts{0};
  std::vector<Entry> entries;
  /// The output of each row, rising. If this is empty, row i has output i.
  std::vector<Index> outputs;

  [[nodiscard]] Index rows() const { return std::ssize(starts) - 1; }
  [[nodiscard]] Range row(Index i) const { return {starts[i], starts[i + 1] - starts[i]}; }
  [[nodiscard]] Index output_of(Index i) const { return outputs.empty() ? i : outputs[i]; }
};

/// Owns a plan's arrays in an engine's memory.
class KeptArrays {
 public:
  template <Real T, class Element>
  const Element* keep(SparseEngine<T>& engine, std::vector<Element> array) {
    if (array.empty()) return nullptr;
    const auto owner = std::make_shared<std::vector<Element>>(std::move(array));
    arrays_.push_back(
        engine.adopt({owner, owner->data()}, std::ssize(*owner) * Index{sizeof(Element)}));
    return static_cast<const Element*>(arrays_.back().get());
  }

 private:
  std::vector<std::shared_ptr<const void>> arrays_;
};

/// A plan numbers the rows and the columns of one process in 32 bits.
inline constexpr Index most_rows_or_columns = (Index{1} << 31) - 1;

/// Why one process cannot hold so many rows or elements of x, or nothing.
SAMESUM_EXPORT std::string size_complaint(Index count, const char* things);

/// Fills `rows`, or says why `a` is no matrix.
template <Real T>
SAMESUM_EXPORT std::string sort_rows(SparseEngine<T>& engine, const Csr<T>& a, SortedRows<T>& rows);

/// Why a matrix of this shape cannot be in this product, or nothing.
template <Real T>
SAMESUM_EXPORT std::string product_complaint(const SparseShape& shape, SparseEngine<T>& engine,
                                             const SparseProduct<T>& product);

template <Real T>
Output<T> output_of(const SparseProduct<T>& product, Mode mode) {
  return {product.y.as_column(), product.alpha, product.beta, has_same_bits_everywhere(mode)};
}

/// As in BLAS, alpha = 0 reads neither operand. Writes the outputs if so, and says whether it is.
template <Real T>
bool write_if_trivial(SparseEngine<T>& engine, const Output<T>& out) {
  if (out.alpha != 0) return false;
  if (!engine.workspace().is_measuring()) engine.write_zeros(out);
  engine.finish();
  return true;
}

}  // namespace samesum::detail
