#pragma once
// How an engine gets the operands for one block of a product: in place, or from other ranks.

#include "samesum/detail/matrices.hpp"

namespace samesum::detail {

template <Real T>
struct PanelPair {
  Matrices<const T> a;
  Matrices<const T> b;
};

/// The operands of one block of outputs, a run of terms at a time. With several ranks, all must
/// make the same calls.
template <Real T>
class Panels {
 public:
  Panels(const Panels&) = delete;
  Panels& operator=(const Panels&) = delete;

  /// Terms in each output.
  [[nodiscard]] Index depth() const { return depth_; }

  /// Valid until the next fetch.
  virtual PanelPair<T> fetch(Range terms) = 0;

  /// Whether any rank says yes.
  virtual bool any(bool yes) = 0;

 protected:
  explicit Panels(Index depth) : depth_(depth) {}
  ~Panels() = default;

 private:
  Index depth_;
};

template <Real T>
class PanelsInPlace final : public Panels<T> {
 public:
  PanelsInPlace(const Matrices<const T>& a, const Matrices<const T>& b)
      : Panels<T>(a.columns), whole_{a, b} {}

  PanelPair<T> fetch(Range terms) override {
    return {whole_.a.with_columns(terms), whole_.b.with_rows(terms)};
  }
  bool any(bool yes) override { return yes; }

 private:
  PanelPair<T> whole_;
};

/// Calls f(rows, columns) for each block of a grid of near-equal blocks within the limits.
template <class F>
void for_each_block(Index rows, Index columns, Index row_limit, Index column_limit, const F& f) {
  if (rows <= row_limit && columns <= column_limit) return f(Range{0, rows}, Range{0, columns});
  constexpr Index grain = 16;
  const Index down = ceil_div(rows, row_limit);
  const Index across = ceil_div(columns, column_limit);
  for (Index j = 0; j < across; ++j) {
    for (Index i = 0; i < down; ++i) {
      f(Range{0, rows}.share(i, down, smaller(grain, row_limit)),
        Range{0, columns}.share(j, across, smaller(grain, column_limit)));
    }
  }
}

}  // namespace samesum::detail
