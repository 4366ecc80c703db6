#pragma once

#include "samesum/core/compiler.hpp"

namespace samesum {

/// The indices from `first` up to, but not including, `first + count`.
struct Range {
  Index first = 0;
  Index count = 0;

  [[nodiscard]] SAMESUM_INLINE constexpr Index end() const { return first + count; }

  /// At most `limit` of these indices, starting `offset` in.
  [[nodiscard]] SAMESUM_INLINE constexpr Range slice(Index offset, Index limit) const {
    const Index skipped = detail::smaller(offset, count);
    return {first + skipped, detail::smaller(limit, count - skipped)};
  }

  /// Part `part` of `parts` near-equal runs, cut at multiples of `grain` from the start.
  [[nodiscard]] SAMESUM_INLINE constexpr Range share(Index part, Index parts,
                                                     Index grain = 1) const {
    if (parts == 1 && part == 0) return *this;  // Dividing would be much of a tiny call.
    const Index grains = detail::ceil_div(count, grain);
    const Index each = grains / parts;
    const Index extra = grains % parts;
    return slice((part * each + detail::smaller(part, extra)) * grain,
                 (each + (part < extra ? 1 : 0)) * grain);
  }

  /// The part whose share, with a grain of 1, holds `index`.
  [[nodiscard]] constexpr Index part_holding(Index index, Index parts) const {
    const Index each = count / parts;
    const Index extra = count % parts;
    const Index offset = index - first;
    return offset < extra * (each + 1) ? offset / (each + 1) : (offset - extra) / each;
  }
};

}  // namespace samesum
