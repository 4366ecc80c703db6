#include "miniapp/arrays/load.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <numeric>

#include "miniapp/h5/handle.hpp"
#include "miniapp/model/errors.hpp"

namespace miniapp::arrays {
namespace {

/// In a slab, and in the tensor.
struct Offsets {
  Index from = 0;
  Index to = 0;
};

/// The offsets of `lines` places of a box, from place `first` on in row-major order.
std::vector<Offsets> line_starts(const Shape& count, const Shape& from_strides,
                                 const Shape& to_strides, Index first, Index lines) {
  std::vector<Offsets> starts(static_cast<std::size_t>(lines));
  Shape at = coordinates_of(first, count);
  for (Offsets& start : starts) {
    for (std::size_t axis = 0; axis < at.size(); ++axis)
      start = {start.from + at[axis] * from_strides[axis], start.to + at[axis] * to_strides[axis]};
    for (std::size_t axis = at.size(); axis-- > 0 && ++at[axis] == count[axis];) at[axis] = 0;
  }
  return starts;
}

/// Reads boxes of an array into T with any strides, a slab at a time.
template <class Held, class T>
class Copier {
 public:
  Copier(const Array& array, ForEachPiece for_each_piece)
      : array_(array), for_each_piece_(for_each_piece) {}

  /// `to` is the place of the block's first element.
  void copy(const Placement& placement, const Block& block, const Triple& to_strides, T* to) {
    const Shape strides = placement.strides_from(to_strides);
    const Index origin =
        std::inner_product(block.first.begin(), block.first.end(), to_strides.begin(), Index{0});
    for (const Box& box : placement.boxes_of(block.first, block.count)) {
      const Index offset =
          std::inner_product(box.first.begin(), box.first.end(), strides.begin(), -origin);
      copy_box(box, strides, to + offset);
    }
  }

  [[nodiscard]] Index changed() const { return changed_; }

 private:
  static constexpr Index slab = Index{1} << 18;
  static constexpr Index tile = 64;

  /// The box and the strides are on the array's logical axes.
  void copy_box(Box box, Shape strides, T* to) {
    if (array_.column_major) {
      for (Shape* axes : {&box.first, &box.count, &strides})
        std::reverse(axes->begin(), axes->end());
    }
    copy_stored(box, strides, to, 0);
  }

  void copy_stored(const Box& box, const Shape& strides, T* to, std::size_t axis) {
    const Index size = size_of(box.count);
    if constexpr (std::is_same_v<Held, T>) {
      if (is_contiguous(box.count, strides)) return array_.read(box, to);
    }
    if (size <= slab) {
      buffer_.resize(static_cast<std::size_t>(size));
      array_.read(box, buffer_.data());
      return scatter(box.count, strides, to);
    }
    // A slab keeps several steps of the outer axis, since those may be adjacent in the tensor.
    const Index step =
        std::max(slab / (size / box.count[axis]), axis + 1 < box.count.size() ? tile : 1);
    for (Index done = 0; done < box.count[axis]; done += step) {
      Box part = box;
      part.first[axis] += done;
      part.count[axis] = std::min(step, box.count[axis] - done);
      copy_stored(part, strides, to + done * strides[axis],
                  std::min(axis + 1, box.count.size() - 1));
    }
  }

  static bool is_contiguous(const Shape& count, const Shape& strides) {
    const Shape dense = row_major_strides(count);
    for (std::size_t axis = 0; axis < count.size(); ++axis) {
      if (count[axis] > 1 && strides[axis] != dense[axis]) return false;
    }
    return true;
  }

  /// Copies a slab by lines, which run along the tensor's fastest axis.
  void scatter(Shape count, const Shape& to_strides, T* to) {
    const Shape from_strides = row_major_strides(count);
    std::optional<std::size_t> inner;
    for (std::size_t axis = 0; axis < count.size(); ++axis) {
      if (count[axis] > 1 && (!inner || to_strides[axis] < to_strides[*inner])) inner = axis;
    }
    const Index length = inner ? std::exchange(count[*inner], 1) : 1;
    const Offsets step = inner ? Offsets{from_strides[*inner], to_strides[*inner]} : Offsets{};
    // Lines that cross the slab go a few values at a time: many rows of it may share a cache set.
    const Index segment = step.from == 1 ? length : 8;
    const Index piece = std::max<Index>(usual_piece / length, 8);
    for_each_piece_(size_of(count), piece, [&](Index first, Index lines) {
      const std::vector<Offsets> starts =
          line_starts(count, from_strides, to_strides, first, lines);
      Index changed = 0;
      for (Index done = 0; done < length; done += segment) {
        for (const Offsets start : starts) {
          changed +=
              convert(buffer_.data() + start.from + done * step.from,
                      to + start.to + done * step.to, step, std::min(segment, length - done));
        }
      }
      changed_ += changed;
    });
  }

  /// Returns how many values changed.
  static Index convert(const Held* from, T* to, Offsets step, Index count) {
    Index changed = 0;
    for (Index i = 0; i < count; ++i) {
      const Held value = from[i * step.from];
      const auto converted = static_cast<T>(value);
      to[i * step.to] = converted;
      if constexpr (sizeof(Held) > sizeof(T))
        changed += std::islessgreater(converted, value) ? 1 : 0;
    }
    return changed;
  }

  const Array& array_;
  ForEachPiece for_each_piece_;
  std::vector<Held> buffer_;
  std::atomic<Index> changed_ = 0;
};

template <class T, class Use>
Index with_copier(const Array& array, ForEachPiece for_each_piece, const Use& use) {
  const auto run = [&]<class Held>(Held) {
    Copier<Held, T> copier(array, for_each_piece);
    use(copier);
    return copier.changed();
  };
  try {
    if (array.holder == Holder::as_float) return run(0.0F);
    return array.holder == Holder::as_double ? run(0.0) : run(0.0L);
  } catch (const h5::Error& error) {
    throw InputError(array.label + ": cannot read it: " + error.what());
  } catch (const InputError& error) {
    throw InputError(array.label + ": " + error.what());
  }
}

}  // namespace

std::optional<Placement> place(const Array& array, const Problem& problem, int operand,
                               bool is_stack) {
  if (has_axis(problem.kernel)) return Placement::in_order(array.shape, problem.axis, 1);
  if (!has_matrices(problem.kernel)) return Placement::flat(array.shape);
  const std::size_t rank = array.shape.size();
  if (rank > 3) return std::nullopt;
  const bool is_vector = form_of(problem.kernel, operand)[2] == Extent::one;
  Placement placement{array.shape};
  std::vector<std::size_t> axes(rank);
  std::iota(axes.begin(), axes.end(), 0);
  if (is_vector ? is_stack && rank > 1 : rank == 3) {
    placement.axes[0] = {array.batch_last && rank == 3 ? 2U : 0U};
    std::erase(axes, placement.axes[0][0]);
  }
  if (is_vector) {
    std::erase_if(axes, [&](std::size_t axis) { return array.shape[axis] == 1; });
    if (axes.size() > 1) return std::nullopt;
  }
  if (axes.size() == 2) {
    placement.axes[1] = {axes[0]};
    placement.axes[2] = {axes[1]};
  } else {
    // Where a matrix is wanted, a vector is a row on the left and a column on the right.
    placement.axes[terms_axis(problem.kernel, operand)] = axes;
  }
  return placement;
}

Index load(const Array& array, const Placement& placement, const Tensor& tensor,
           ForEachPiece for_each_piece) {
  const Block& block = tensor.block;
  if (block.size() == 0) return 0;
  return with_precision(tensor.precision, [&](auto zero) {
    using T = decltype(zero);
    // A page goes to the memory nearest the thread that first writes it, and its fault costs as
    // much as filling it.
    for_each_piece(block.size(), usual_piece, [&](Index first, Index count) {
      for (Index i = 0; i < count; i += 4096 / Index{sizeof(T)}) tensor.data<T>()[first + i] = 0;
    });
    return with_copier<T>(array, for_each_piece, [&](auto& copier) {
      copier.copy(placement, block, tensor.strides, tensor.data<T>());
    });
  });
}

std::vector<double> values_of(const Array& array, Index first, Index count) {
  std::vector<double> values(static_cast<std::size_t>(count));
  const Block run{{1, size_of(array.shape), 1}, {0, first, 0}, {1, count, 1}};
  with_copier<double>(array, on_this_thread, [&](auto& copier) {
    copier.copy(Placement::flat(array.shape), run, {0, 1, 0}, values.data());
  });
  return values;
}

std::shared_ptr<const SparseMatrix> sparse_matrix_of(const Array& matrix) {
  const Index rows = matrix.shape[0];
  const Index columns = matrix.shape[1];
  std::vector<Entry> entries = matrix.entries ? *matrix.entries : std::vector<Entry>{};
  if (!matrix.entries) {
    on_this_thread(rows * columns, Index{1} << 20, [&](Index index, Index count) {
      for (const double value : values_of(matrix, index, count)) {
        if (value != 0) entries.push_back({index, value});
        ++index;
      }
    });
  } else if (matrix.column_major) {
    for (Entry& entry : entries) entry.index = entry.index % rows * columns + entry.index / rows;
    std::ranges::sort(entries, {}, &Entry::index);
  }
  return listed_matrix(rows, columns, std::move(entries));
}

}  // namespace miniapp::arrays
