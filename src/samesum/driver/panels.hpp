#pragma once
// How an engine gets the operands for one block of a product. In one process they stay in place. On
// a grid, panels of A are broadcast along its rows, and panels of B down its columns, in the order
// of their terms. That is SUMMA, and it leaves the order of additions alone.

#include "samesum/driver/engine.hpp"
#include "samesum/driver/peers.hpp"

namespace samesum::detail {

template <Real T>
struct PanelPair {
  Matrices<const T> a;
  Matrices<const T> b;
};

/// The operands of one block of outputs, a run of terms at a time. All peers make the same calls.
template <Real T>
class SAMESUM_EXPORT Panels {
 public:
  explicit Panels(const MatrixProduct<T>& product)
      : mine_{product.a, product.b}, depth_(product.a.columns), most_terms_(depth_) {}

  /// `mine` holds this peer's terms for the block's rows and columns. This takes its buffers from
  /// the engine's arena.
  Panels(Engine<T>& engine, const PeerGrid& grid, const MatrixProduct<T>& mine, Index depth,
         Index most_terms);

  /// Terms in each output.
  [[nodiscard]] Index depth() const { return depth_; }

  [[nodiscard]] bool is_in_place() const { return engine_ == nullptr; }
  [[nodiscard]] const PanelPair<T>& mine() const { return mine_; }
  [[nodiscard]] Index longest_run(Index wanted) const { return smaller(wanted, most_terms_); }

  /// Calls use(panel, terms) for each run of at most `longest` terms.
  template <class Use>
  void for_each(Index longest, const Use& use) const {
    const Index step = longest_run(longest);
    for (Index done = 0; done < depth_; done += step) {
      const Range terms = Range{0, depth_}.slice(done, step);
      use(engine_ == nullptr ? PanelPair<T>{mine_.a.with_columns(terms), mine_.b.with_rows(terms)}
                             : broadcast(terms),
          terms);
    }
  }

 private:
  [[nodiscard]] PanelPair<T> broadcast(Range terms) const;
  [[nodiscard]] Matrices<const T> assemble(const Peers& peers, const Matrices<const T>& mine,
                                           Range terms, T* buffer) const;

  PanelPair<T> mine_;
  Index depth_;
  Index most_terms_;
  Engine<T>* engine_ = nullptr;  // Null if nothing is sent.
  const PeerGrid* grid_ = nullptr;
  T* a_buffer_ = nullptr;
  T* b_buffer_ = nullptr;
};

}  // namespace samesum::detail
