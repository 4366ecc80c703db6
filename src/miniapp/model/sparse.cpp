#include "miniapp/model/sparse.hpp"

#include <algorithm>
#include <utility>

namespace miniapp {
namespace {

/// Point (z, y, x) of the cube is row (z * side + y) * side + x.
class Stencil final : public SparseMatrix {
 public:
  Stencil(int points, Index side) : points_(points), side_(side) {
    rows = columns = side * side * side;
    const Index most = std::min<Index>(side, 3);
    longest_row = side == 0 ? 0 : points == 27 ? most * most * most : 3 * most - 2;
  }

  [[nodiscard]] Index entries_before(Index row) const override {
    if (row == 0) return 0;
    const auto [z, y, x] = point_of(row);
    const Index line = near_before(side_);
    if (points_ == 27) {
      return near_before(z) * line * line +
             near(z) * (near_before(y) * line + near(y) * near_before(x));
    }
    const Index along_z = near_before(z) * side_ * side_ + near(z) * (y * side_ + x);
    const Index along_y = (z * line + near_before(y)) * side_ + near(y) * x;
    const Index along_x = (z * side_ + y) * line + near_before(x);
    return along_z + along_y + along_x - 2 * row;  // Each of the three counts the diagonal.
  }

  void visit(Index first, Index end, const Visitor& visitor) const override {
    for (Index row = first; row < end; ++row) {
      const auto [z, y, x] = point_of(row);
      for (Index k = lowest(z); k <= highest(z); ++k) {
        for (Index j = lowest(y); j <= highest(y); ++j) {
          for (Index i = lowest(x); i <= highest(x); ++i) {
            const Index steps = std::abs(k - z) + std::abs(j - y) + std::abs(i - x);
            if (points_ == 27 || steps <= 1)
              visitor(row, (k * side_ + j) * side_ + i, steps == 0 ? points_ - 1 : -1);
          }
        }
      }
    }
  }

 private:
  [[nodiscard]] Triple point_of(Index row) const {
    return {row / side_ / side_, row / side_ % side_, row % side_};
  }

  // Along one axis, the coordinates within a step of i: the ends, their number, and the sum of
  // those numbers for all that come before i.
  static Index lowest(Index i) { return std::max<Index>(i - 1, 0); }
  [[nodiscard]] Index highest(Index i) const { return std::min(i + 1, side_ - 1); }
  [[nodiscard]] Index near(Index i) const { return highest(i) - lowest(i) + 1; }
  [[nodiscard]] Index near_before(Index i) const {
    return i == 0 ? 0 : 3 * i - (i == side_ ? 2 : 1);
  }

  int points_;
  Index side_;
};

class Listed final : public SparseMatrix {
 public:
  Listed(Index row_count, Index column_count, std::vector<Entry> entries)
      : entries_(std::move(entries)) {
    rows = row_count;
    columns = column_count;
    Index last_row = -1;
    Index length = 0;
    for (const Entry& entry : entries_) {
      const Index row = entry.index / columns;
      length = row == std::exchange(last_row, row) ? length + 1 : 1;
      longest_row = std::max(longest_row, length);
    }
  }

  [[nodiscard]] Index entries_before(Index row) const override {
    return start_of(row) - entries_.begin();
  }

  void visit(Index first, Index end, const Visitor& visitor) const override {
    std::for_each(start_of(first), start_of(end), [&](const Entry& entry) {
      visitor(entry.index / columns, entry.index % columns, entry.value);
    });
  }

 private:
  [[nodiscard]] std::vector<Entry>::const_iterator start_of(Index row) const {
    return std::ranges::lower_bound(entries_, row * columns, {}, &Entry::index);
  }

  std::vector<Entry> entries_;
};

}  // namespace

std::shared_ptr<const SparseMatrix> stencil_matrix(int points, Index side) {
  return std::make_shared<Stencil>(points, side);
}

std::shared_ptr<const SparseMatrix> listed_matrix(Index rows, Index columns,
                                                  std::vector<Entry> entries) {
  return std::make_shared<Listed>(rows, columns, std::move(entries));
}

}  // namespace miniapp
