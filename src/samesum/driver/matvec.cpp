// Matvec, in one process or with the columns split among peers.

#include <vector>

#include "samesum/core/environment.hpp"
#include "samesum/core/node.hpp"
#include "samesum/core/tree.hpp"
#include "samesum/driver/exact.hpp"
#include "samesum/driver/exchange.hpp"
#include "samesum/driver/repair.hpp"
#include "samesum/order.hpp"

namespace samesum::detail {
namespace {

/// Each row's rounded total over all peers.
template <Real T>
std::vector<T> sum_split_rows(Engine<T>& engine, Mode mode, const Peers& peers,
                              const MatrixProduct<T>& mine, Placement columns) {
  constexpr Index chunk = order::matvec_chunk<T>;
  std::vector<Node<T>> nodes(static_cast<std::size_t>(mine.a.rows));
  std::vector<T> sums(nodes.size());
  if (peers.size() == 1) {
    engine.sum_rows(mode, mine.a, mine.b, nodes.data());
    for (std::size_t row = 0; row < nodes.size(); ++row) sums[row] = nodes[row].value();
    return sums;
  }
  const Range chunks{ceil_div(columns.offset, chunk), ceil_div(mine.a.columns, chunk)};
  std::vector<Forest<Node<T>>> forests(nodes.size(), Forest<Node<T>>(chunks.first));
  const bool ends_the_sum = columns.offset + mine.a.columns == columns.total;
  for_each_node(chunks, ends_the_sum, highest_level, [&](Index first, int level) {
    const Range terms{(first - chunks.first) * chunk, chunk << level};
    engine.sum_rows(mode, mine.a.with_columns(terms), mine.b.with_rows(terms), nodes.data());
    for (std::size_t row = 0; row < nodes.size(); ++row) forests[row].push(nodes[row], level);
  });
  Message message;
  for (const Forest<Node<T>>& forest : forests) append(message, forest);
  const bool is_ragged = columns.count > 0 && columns.offset % chunk != 0;
  join_forests<T>(peers,
                  {"samesum::mpi::matvec",
                   is_ragged ? "the columns are not cut as share_of_columns cuts them" : ""},
                  message, sums);
  return sums;
}

/// For rows whose terms are split among threads or peers. A row that falls back is a dot product
/// for all of them.
template <Real T>
Index multiply_split_rows(Engine<T>& engine, Mode mode, const Peers& peers,
                          const MatrixProduct<T>& product, Placement columns) {
  constexpr Index most_rows = 2048;  // at a time, to bound the forests' memory
  Index fallbacks = 0;
  for (Index first = 0; first < product.a.rows; first += most_rows) {
    const MatrixProduct<T> part = product.with_rows({first, most_rows});
    const Matrices<const T>& a = part.a;
    const Arena::Scope scope(engine.arena());
    T* const uploaded = engine.arena().template take<T>(a.rows);
    if (engine.workspace().is_measuring()) {
      if (a.columns > 0) engine.sum_rows(mode, a, part.b, nullptr);
      break;
    }
    std::vector<T> sums = sum_split_rows(engine, mode, peers, part, columns);
    std::vector<Sum<T>> rows;
    for (Index row = 0; row < a.rows; ++row) {
      rows.push_back(
          {{2, {a.with_rows({row, 1}).data, part.b.data}, {a.column_stride, part.b.row_stride}},
           {0, a.columns}});
    }
    if (part.out.is_reproducible) fallbacks += repair_sums<T>(engine, peers, rows, sums);
    engine.upload(sums.data(), uploaded, a.rows);
    engine.write_sums({uploaded, a.rows, 1, 1, 1}, part.out);
  }
  return fallbacks;
}

template <Real T>
Index multiply_alone(Engine<T>& engine, Mode mode, const MatrixProduct<T>& items) {
  if (engine.prefers_split_rows(items.a)) {
    Index fallbacks = 0;
    for (Index item = 0; item < items.a.batch; ++item) {
      fallbacks += multiply_split_rows(engine, mode, alone, items.items({item, 1}),
                                       {0, items.a.columns, items.a.columns});
      if (engine.workspace().is_measuring()) break;
    }
    return fallbacks;
  }
  return engine.multiply_rows(mode, items, [](Engine<T>& on, const auto& part, Cells cells) {
    Panels<T> panels(part);
    return repair(on, alone, panels, cells, part.out);
  });
}

}  // namespace

template <Real T>
Index Driver<T>::matvec(const Peers& peers, MatrixProduct<T> product) const {
  product.out.is_reproducible = has_same_bits_everywhere(mode);
  return in_default_environment([&] {
    const Placement columns =
        peers.place({function,
                     product.mismatch(),
                     {product.a.rows, product.out.alpha == 0 ? 1 : 0, static_cast<Index>(mode)},
                     "the number of rows, alpha or the mode"},
                    product.a.columns);
    if (write_if_trivial(product.out, columns.total)) return Index{0};
    const Index fallbacks =
        peers.size() > 1
            ? multiply_split_rows(engine, mode, peers, product, columns)
            : engine.share_matvecs(product, [&](Engine<T>& on, const MatrixProduct<T>& items) {
                return multiply_alone(on, mode, items);
              });
    engine.finish();
    return fallbacks;
  });
}

// As in BLAS, alpha = 0 reads neither operand.
template <Real T>
bool Driver<T>::write_if_trivial(const Output<T>& out, Index terms) const {
  if (terms > 0 && out.alpha != 0) return out.c.size() == 0;
  const Arena::Scope scope(engine.arena());
  T* const uploaded = engine.arena().template take<T>(1);
  if (out.c.size() == 0 || engine.workspace().is_measuring()) return true;
  const T zero = 0;
  engine.upload(&zero, uploaded, 1);
  engine.write_sums({uploaded, out.c.rows, out.c.columns, 0, 0, out.c.batch, 0}, out);
  engine.finish();
  return true;
}

template Index Driver<float>::matvec(const Peers&, MatrixProduct<float>) const;
template bool Driver<float>::write_if_trivial(const Output<float>&, Index) const;
template Index Driver<double>::matvec(const Peers&, MatrixProduct<double>) const;
template bool Driver<double>::write_if_trivial(const Output<double>&, Index) const;

}  // namespace samesum::detail
