// Copies a field's terms to arrays, a run along its last axis at a time.

#include "samesum/core/field.hpp"
#include "samesum/host/engine.hpp"
#include "samesum/host/term_reader.hpp"

namespace samesum::detail::inline SAMESUM_TARGET {
namespace {

template <class Flag>
SAMESUM_HOST_INLINE void zero_absent(const unsigned char* mask, Index stride, Index count,
                                     Value* __restrict to) {
  const auto is_present = [mask](Index offset) SAMESUM_INLINE_LAMBDA {
    Flag flag;
    memcpy(&flag, mask + offset, sizeof(flag));
    return flag != 0;
  };
  if (stride == sizeof(Flag)) {
    for (Index i = 0; i < count; ++i) to[i] = is_present(i * Index{sizeof(Flag)}) ? to[i] : 0;
  } else {
    for (Index i = 0; i < count; ++i) to[i] = is_present(i * stride) ? to[i] : 0;
  }
}

SAMESUM_HOST_INLINE void apply_mask(const FieldTerms<Value>& field, Index offset, Index stride,
                                    Index count, Value* to) {
  if (field.mask == nullptr) return;
  if (field.mask_bytes == 1)
    return zero_absent<std::uint8_t>(field.mask + offset, stride, count, to);
  if (field.mask_bytes == 4)
    return zero_absent<std::uint32_t>(field.mask + offset, stride, count, to);
  for (Index i = 0; i < count; ++i) to[i] = field.is_present(offset + i * stride) ? to[i] : 0;
}

}  // namespace

void copy_field_terms(const FieldTerms<Value>& field, Range range, Value* a, Value* b) {
  if (range.count == 0) return;
  const int last = field.rank - 1;
  const Offsets step = field.axes[last].stride;
  Index place[most_axes];
  Offsets at;
  for (Index rest = range.first, axis = last; axis >= 0; rest /= field.axes[axis--].extent)
    at.advance(place[axis] = rest % field.axes[axis].extent, field.axes[axis].stride);
  for (Index done = 0; done < range.count;) {
    const Index count = smaller(field.axes[last].extent - place[last], range.count - done);
    copy_run(field.values + at.value, step.value, count, a + done);
    apply_mask(field, at.mask, step.mask, count, a + done);
    if (field.has_weights) {
      copy_run(field.weights + at.weight, step.weight, count, b + done);
      apply_mask(field, at.mask, step.mask, count, b + done);
    }
    done += count;
    at.advance(-std::exchange(place[last], 0), step);
    for (int axis = last - 1; axis >= 0; --axis) {
      at.advance(1, field.axes[axis].stride);
      if (++place[axis] < field.axes[axis].extent) break;
      at.advance(-std::exchange(place[axis], 0), field.axes[axis].stride);
    }
  }
}

}  // namespace samesum::detail::inline SAMESUM_TARGET
