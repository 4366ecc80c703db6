#include "miniapp/arrays/load.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>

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

  /// The box and the strides are on the array's logical axes.
  void copy(Box box, Shape strides, T* to) {
    if (size_of(box.count) == 0) return;
    if (array_.column_major) {
      for (Shape* axes : {&box.first, &box.count, &strides})
        std::reverse(axes->begin(), axes->end());
    }
    copy_stored(box, strides, to, 0);
  }

  /// A run in row-major order is a few boxes: at most two for each axis.
  void copy_run(Index first, Index count, T* to) {
    const Shape strides = row_major_strides(array_.shape);
    while (count > 0) {
      Box box{coordinates_of(first, array_.shape), Shape(strides.size(), 1)};
      for (std::size_t axis = strides.size(); axis-- > 0;) {
        box.count[axis] = std::min(array_.shape[axis] - box.first[axis], count / strides[axis]);
        if (box.count[axis] != array_.shape[axis] || (axis > 0 && count < strides[axis - 1])) break;
      }
      copy(box, strides, to);
      const Index size = size_of(box.count);
      first += size;
      count -= size;
      to += size;
    }
  }

  [[nodiscard]] Index changed() const { return changed_; }

 private:
  static constexpr Index slab = Index{1} << 18;
  static constexpr Index tile = 64;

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
    if (array.holder == Holder::single) return run(0.0F);
    return array.holder == Holder::twice ? run(0.0) : run(0.0L);
  } catch (const h5::Error& error) {
    throw InputError(array.label + ": cannot read it: " + error.what());
  } catch (const InputError& error) {
    throw InputError(array.label + ": " + error.what());
  }
}

/// The one axis among `axes` that is not 1, or any of them; nothing if there are several.
std::optional<int> long_axis(const Shape& shape, const std::vector<int>& axes) {
  std::optional<int> found;
  for (const int axis : axes) {
    if (shape[static_cast<std::size_t>(axis)] == 1) continue;
    if (found) return std::nullopt;
    found = axis;
  }
  return found ? *found : axes.empty() ? -1 : axes[0];
}

}  // namespace

Role role_of(Kernel kernel, int operand, bool is_batched) {
  if (!has_matrices(kernel)) return Role::flat;
  if (operand == 0) return Role::left_matrix;
  if (kernel == Kernel::gemm) return Role::right_matrix;
  return is_batched ? Role::vectors : Role::vector;
}

std::optional<Placement> place(const Array& array, Role role) {
  const auto rank = static_cast<int>(array.shape.size());
  if (role == Role::flat) return Placement{{1, size_of(array.shape), 1}, {-1, -1, -1}, true};
  if (rank > 3) return std::nullopt;
  Placement placement;
  std::vector<int> axes;
  if (role != Role::vector && (rank == 3 || (role == Role::vectors && rank == 2)))
    placement.axes[0] = array.batch_last && rank == 3 ? 2 : 0;
  for (int axis = 0; axis < rank; ++axis) {
    if (axis != placement.axes[0]) axes.push_back(axis);
  }
  if (role == Role::vector || role == Role::vectors) {
    const std::optional<int> along = long_axis(array.shape, axes);
    if (!along) return std::nullopt;
    placement.axes[1] = *along;
  } else if (axes.size() == 2) {
    placement.axes[1] = axes[0];
    placement.axes[2] = axes[1];
  } else if (axes.size() == 1) {
    placement.axes[role == Role::left_matrix ? 2 : 1] = 0;
  }
  for (std::size_t i = 0; i < 3; ++i) {
    if (placement.axes[i] >= 0)
      placement.extents[i] = array.shape[static_cast<std::size_t>(placement.axes[i])];
  }
  return placement;
}

Index load(const Array& array, const Placement& placement, const Tensor& tensor,
           ForEachPiece for_each_piece) {
  const Block& block = tensor.block;
  if (block.size() == 0) return 0;
  const std::size_t rank = array.shape.size();
  Box box{Shape(rank, 0), Shape(rank, 1)};
  Shape strides(rank, 0);
  for (std::size_t i = 0; i < 3; ++i) {
    if (placement.axes[i] < 0) continue;
    const auto axis = static_cast<std::size_t>(placement.axes[i]);
    box.first[axis] = block.first[i];
    box.count[axis] = block.count[i];
    strides[axis] = tensor.strides[i];
  }
  return with_precision(tensor.precision, [&](auto zero) {
    using T = decltype(zero);
    // A page goes to the memory nearest the thread that first writes it, and its fault costs as
    // much as filling it.
    for_each_piece(block.size(), usual_piece, [&](Index first, Index count) {
      for (Index i = 0; i < count; i += 4096 / Index{sizeof(T)}) tensor.data<T>()[first + i] = 0;
    });
    return with_copier<T>(array, for_each_piece, [&](auto& copier) {
      if (placement.is_flat)
        return copier.copy_run(block.first[1], block.count[1], tensor.data<T>());
      copier.copy(box, strides, tensor.data<T>());
    });
  });
}

std::vector<double> values_of(const Array& array, Index first, Index count) {
  std::vector<double> values(static_cast<std::size_t>(count));
  with_copier<double>(array, on_this_thread,
                      [&](auto& copier) { copier.copy_run(first, count, values.data()); });
  return values;
}

}  // namespace miniapp::arrays
