// Packs sorted rows for the engines.

#include "samesum/driver/sparse_rows.hpp"

namespace samesum::detail {

template <Real T>
struct SlicedRows : SortedRows<T> {};

template <Real T>
std::shared_ptr<const PackedRows<T>> pack_in_slices(SparseEngine<T>& /*engine*/,
                                                    const SortedRows<T>& rows) {
  struct Copy : PackedRows<T> {
    SlicedRows<T> a;
    Index multiply(SparseEngine<T>& engine, Mode mode, Strided<const T> x,
                   const Output<T>& out) const override {
      return engine.multiply(mode, a, x, out);
    }
  };
  const auto copy = std::make_shared<Copy>();
  copy->a = {rows};
  return copy;
}

template std::shared_ptr<const PackedRows<float>> pack_in_slices(SparseEngine<float>&,
                                                                 const SortedRows<float>&);
template std::shared_ptr<const PackedRows<double>> pack_in_slices(SparseEngine<double>&,
                                                                  const SortedRows<double>&);

}  // namespace samesum::detail
