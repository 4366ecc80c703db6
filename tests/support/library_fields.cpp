#include "samesum/field.hpp"
#include "support/fields.hpp"
#include "support/spaces.hpp"

#ifdef TEST_WITH_MPI
#include "samesum/mpi/grid.hpp"
#include "samesum/mpi/reduce.hpp"
#endif

namespace test::library {
namespace {

template <class Flag, class Memory, class T>
auto mask_of(const FieldData<T>& data) {
  const auto [items, rows, columns] = data.extents;
  const bool by_rows = data.layouts[2] == Layout::right;
  const Kokkos::LayoutStride layout(items, by_rows ? rows * columns : 1, rows,
                                    by_rows ? columns : items, columns, by_rows ? 1 : items * rows);
  Kokkos::View<Flag***, Kokkos::LayoutStride, Memory> mask("mask", layout);
  const auto on_host = Kokkos::create_mirror_view(mask);
  for (Index i = 0; i < std::ssize(data.mask); ++i)
    on_host(i / columns / rows, i / columns % rows, i % columns) =
        static_cast<Flag>(data.mask.data()[i]);
  Kokkos::deep_copy(mask, on_host);
  return mask;
}

/// Calls f(space, field, the values alone).
template <class T, class F>
auto with_field(Target target, const FieldData<T>& data, const F& f) {
  const Operand<T> values(data.values, data.extents, data.layouts[0], data.gap, data.padding);
  const Operand<T> weights(data.weights, data.extents, data.layouts[1], data.gap, data.padding);
  return with_space(target, [&]<class Where>(const Where& space) {
    using Memory = typename Placed<T, Where>::Memory;
    const Placed placed_values(space, values);
    const Placed placed_weights(space, weights);
    const auto bools = mask_of<bool, Memory>(data);
    const auto integers = mask_of<int, Memory>(data);
    samesum::Field field(placed_values.matrices());
    if (!data.weights.empty()) field = field.weighted(placed_weights.matrices());
    if (!data.mask.empty())
      field = data.has_bool_mask ? field.masked(bools) : field.masked(integers);
    return f(space, field, placed_values.matrices());
  });
}

}  // namespace

template <class T>
T Fields<T>::sum(Target target, Mode mode, const FieldData<T>& field) {
  return with_field(target, field, [&](const auto& space, const auto& x, const auto&) {
#ifdef TEST_WITH_MPI
    if (target.grid != nullptr) return samesum::mpi::sum(target.grid->all(), space, x, mode);
#endif
    return samesum::sum(space, x, mode);
  });
}

template <class T>
T Fields<T>::norm(Target target, Mode mode, const FieldData<T>& field) {
  return with_field(target, field, [&](const auto& space, const auto& x, const auto&) {
#ifdef TEST_WITH_MPI
    if (target.grid != nullptr) return samesum::mpi::norm(target.grid->all(), space, x, mode);
#endif
    return samesum::norm(space, x, mode);
  });
}

template <class T>
std::vector<T> Fields<T>::sum_along(Target target, Mode mode, const FieldData<T>& field, int axis) {
  Operand<T> sums({}, {1, field.extents[axis == 0 ? 1 : 0], field.extents[axis == 2 ? 1 : 2]},
                  field.layouts[3], field.gap, field.padding);
  with_field(target, field, [&](const auto& space, const auto& x, const auto&) {
    const Placed placed(space, sums);
    samesum::sum_along(space, x, axis, placed.matrix(), mode);
    placed.copy_back();
  });
  return sums.values();
}

template <class T>
void Fields<T>::accumulate(Target target, const FieldData<T>& field, std::optional<int> axis,
                           Accumulators& totals) {
  with_field(target, field, [&](const auto& space, const auto& x, const auto&) {
    axis ? samesum::accumulate_along(space, x, *axis, totals)
         : samesum::accumulate(space, x, totals[0]);
  });
}

#ifdef TEST_WITH_MPI
template <class T>
std::array<T, 2> Fields<T>::two_sums(Target target, Mode mode, const FieldData<T>& field,
                                     Index count) {
  const samesum::mpi::Partition partition(target.grid->all(), count);
  samesum::mpi::traffic() = {};
  return with_field(target, field, [&](const auto& space, const auto& x, const auto& values) {
    return samesum::mpi::sums(partition, space,
                              std::array{x, samesum::Field(values).weighted(values)}, mode);
  });
}
#endif

template struct Fields<float>;
template struct Fields<double>;

}  // namespace test::library
