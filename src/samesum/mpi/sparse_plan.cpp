// Each rank splits its rows in two. Inner rows need only its own piece of x, and are summed while
// the halo travels. Border rows read one buffer that holds every element that they need, in the
// order of the global columns. No row is ever split, so its order is that of one process.

#include "samesum/mpi/sparse_plan.hpp"

#include <algorithm>
#include <stdexcept>

#include "samesum/core/environment.hpp"
#include "samesum/driver/sparse_rows.hpp"
#include "samesum/mpi/sparse_halo.hpp"

namespace samesum::detail {
namespace {

/// Runs a step that may fail on this rank alone, and makes its failure every rank's.
template <class Step>
void on_every_rank(const char* function, const Peers& ranks, const Step& step) {
  std::string complaint;
  try {
    complaint = step();
  } catch (const std::exception& error) {
    complaint = error.what();
  }
  ranks.agree({function, complaint});
}

/// Moves the rows that reach outside `own` to the result, and counts the others' columns from it.
template <Real T>
SortedRows<T> take_border_rows(SortedRows<T>& rows, Range own) {
  SortedRows<T> border;
  std::vector<Index> starts{0};
  auto* const entries = rows.entries.data();
  for (Index i = 0; i < rows.rows(); ++i) {
    const Range row = rows.row(i);
    if (row.count > 0 &&
        (entries[row.first].column < own.first || entries[row.end() - 1].column >= own.end())) {
      border.entries.insert(border.entries.end(), entries + row.first, entries + row.end());
      border.starts.push_back(std::ssize(border.entries));
      border.outputs.push_back(i);
      continue;
    }
    Index next = starts.back();
    for (Index e = row.first; e < row.end(); ++e)
      entries[next++] = {entries[e].column - own.first, entries[e].value};
    starts.push_back(next);
    rows.outputs.push_back(i);
  }
  rows.entries.resize(static_cast<std::size_t>(starts.back()));
  rows.starts = std::move(starts);
  rows.columns = own.count;
  return border;
}

/// Returns the columns that the rows use, rising, and numbers them by their places in that list.
template <Real T>
std::vector<Index> renumber_columns(SortedRows<T>& rows) {
  std::vector<Index> used;
  used.reserve(rows.entries.size());
  for (const auto& entry : rows.entries) used.push_back(entry.column);
  std::sort(used.begin(), used.end());
  used.erase(std::unique(used.begin(), used.end()), used.end());
  for (auto& entry : rows.entries)
    entry.column = std::lower_bound(used.begin(), used.end(), entry.column) - used.begin();
  rows.columns = std::ssize(used);
  return used;
}

}  // namespace

template <Real T>
struct SparsePlanOnRanks<T>::Parts {
  std::shared_ptr<const PackedRows<T>> inner;
  std::shared_ptr<const PackedRows<T>> border;
  std::unique_ptr<Halo> halo;
  /// Halo::sent and Halo::kept, in the engine's memory.
  const std::int32_t* sent = nullptr;
  const std::int32_t* kept = nullptr;
  KeptArrays arrays;

  Index multiply(SparseEngine<T>& engine, Mode mode, Strided<const T> x,
                 const Output<T>& out) const {
    const Index sent_count = std::ssize(halo->sent());
    const Index needed_count = halo->needed_count();
    const auto bytes = [](Index count) { return count * Index{sizeof(T)}; };
    const bool is_on_host = engine.place() == engine.on_host;
    Arena& host = engine.workspace().on_host();
    const Arena::Scope host_scope(host);
    const Arena::Scope scope(engine.arena());
    T* const outgoing = engine.arena().template take<T>(sent_count);
    T* const needed = engine.arena().template take<T>(needed_count);
    // MPI need not be able to reach a device's memory.
    T* const outgoing_on_host = is_on_host ? outgoing : host.take<T>(sent_count);
    T* const needed_on_host = is_on_host ? needed : host.take<T>(needed_count);

    Index fallbacks = 0;
    const auto multiply_inner = [&] { fallbacks = inner->multiply(engine, mode, x, out); };
    if (engine.workspace().is_measuring()) {
      multiply_inner();
    } else {
      engine.gather(x, sent, sent_count, outgoing);
      if (!is_on_host) engine.download(outgoing, outgoing_on_host, bytes(sent_count));
      halo->exchange(outgoing_on_host, needed_on_host, multiply_inner);
      if (!is_on_host) engine.upload(needed_on_host, needed, bytes(needed_count));
      engine.gather(x, kept, std::ssize(halo->kept()), needed + halo->first_kept());
    }
    fallbacks += border->multiply(engine, mode, {needed, needed_count}, out);
    engine.finish();
    return fallbacks;
  }
};

template <Real T>
SparsePlanOnRanks<T>::SparsePlanOnRanks(const char* function, MPI_Comm comm,
                                        SparseEngine<T>& engine, const Csr<T>& mine,
                                        PackRows<T> pack)
    : comm_(comm) {
  const DefaultEnvironment environment;
  const Ranks ranks(comm);
  const Placement x = ranks.place(
      {function, size_complaint(mine.columns, "elements of x"), {sizeof(T)}, "the precision"},
      mine.columns);
  const auto parts = std::make_shared<Parts>();
  std::vector<Index> needed;
  on_every_rank(function, ranks, [&] {
    SortedRows<T> rows;
    Csr<T> with_all_columns = mine;
    with_all_columns.columns = x.total;
    if (std::string why = sort_rows(engine, with_all_columns, rows); !why.empty()) return why;
    shape_ = {rows.rows(), x.count, std::ssize(rows.entries), engine.place()};
    SortedRows<T> border = take_border_rows(rows, {x.offset, x.count});
    needed = renumber_columns(border);
    if (std::string why = size_complaint(border.columns, "elements of a halo"); !why.empty())
      return why;
    parts->inner = pack(engine, rows);
    parts->border = pack(engine, border);
    return std::string();
  });
  parts->halo = std::make_unique<Halo>(comm, Range{x.offset, x.count}, needed);
  parts->sent = parts->arrays.keep(engine, parts->halo->sent());
  parts->kept = parts->arrays.keep(engine, parts->halo->kept());
  parts_ = parts;
}

template <Real T>
Index SparsePlanOnRanks<T>::matvec(const char* function, SparseEngine<T>& engine, Mode mode,
                                   const SparseProduct<T>& product) const {
  return in_default_environment([&] {
    Ranks(comm_).agree(
        {function,
         product_complaint(shape_, engine, product),
         {static_cast<Index>(mode), product.alpha == 0, engine.workspace().is_measuring()},
         "the mode, whether alpha is zero, or whether the workspace only measures"});
    const Output<T> out = output_of(product, mode);
    return write_if_trivial(engine, out) ? 0 : parts_->multiply(engine, mode, product.x, out);
  });
}

template class SparsePlanOnRanks<float>;
template class SparsePlanOnRanks<double>;

}  // namespace samesum::detail
