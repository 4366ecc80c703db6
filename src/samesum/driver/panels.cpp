#include "samesum/driver/panels.hpp"

namespace samesum::detail {

template <Real T>
Panels<T>::Panels(Engine<T>& engine, const PeerGrid& grid, const MatrixProduct<T>& mine,
                  Index depth, Index most_terms)
    : Panels(mine) {
  if (grid.all.size() == 1) return;
  depth_ = depth;
  most_terms_ = smaller(depth, most_terms);
  engine_ = &engine;
  grid_ = &grid;
  const auto buffer_for = [&](const Peers& peers, Index width) {
    return engine.arena().template take<T>(peers.size() > 1 ? most_terms_ * width : 0);
  };
  a_buffer_ = buffer_for(grid.same_row, mine.a.rows);
  b_buffer_ = buffer_for(grid.same_column, mine.b.columns);
}

template <Real T>
PanelPair<T> Panels<T>::broadcast(Range terms) const {
  return {assemble(grid_->same_row, mine_.a.transposed(), terms, a_buffer_).transposed(),
          assemble(grid_->same_column, mine_.b, terms, b_buffer_)};
}

/// Row t of `mine` is this peer's term t. So in the panel, each owner's part is contiguous.
template <Real T>
Matrices<const T> Panels<T>::assemble(const Peers& peers, const Matrices<const T>& mine,
                                      Range terms, T* buffer) const {
  if (peers.size() == 1) return mine.with_rows(terms);
  const Index width = mine.columns;
  const Range all{0, depth_};
  for (Index term = terms.first; term < terms.end() && width > 0;) {
    const auto owner = static_cast<int>(all.part_holding(term, peers.size()));
    const bool is_mine = owner == peers.rank();
    const Range owned = all.share(owner, peers.size());
    const Index count = smaller(owned.end(), terms.end()) - term;
    const Matrices<T> part{buffer + (term - terms.first) * width, count, width, width, 1};
    if (is_mine) engine_->copy(mine.with_rows({term - owned.first, count}), part);

    // A device's panel goes through host memory, so MPI need not know about devices.
    Arena& host = engine_->workspace().on_host();
    const Arena::Scope scope(host);
    const bool is_staged = !engine_->is_on_host();
    T* const sent = is_staged ? host.take<T>(part.size()) : part.data;
    if (is_staged && is_mine) engine_->download(part.data, sent, part.size());
    peers.broadcast(std::as_writable_bytes(std::span(sent, static_cast<std::size_t>(part.size()))),
                    owner);
    if (is_staged && !is_mine) engine_->upload(sent, part.data, part.size());
    term += count;
  }
  return {buffer, terms.count, width, width, 1};
}

template class Panels<float>;
template class Panels<double>;

}  // namespace samesum::detail
