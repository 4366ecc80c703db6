#include "samesum/host/engine.hpp"

#include <algorithm>
#include <atomic>

#include "samesum/core/output.hpp"
#include "samesum/host/tuning.hpp"

namespace samesum::detail::inline SAMESUM_TARGET {

void HostEngine::upload(const T* from_host, T* to, Index count) {
  std::copy_n(from_host, count, to);
}

void HostEngine::download(const T* from, T* to_host, Index count) {
  std::copy_n(from, count, to_host);
}

void HostEngine::copy(const Matrices<const T>& from, const Matrices<T>& to) {
  const bool is_turned = to.column_stride != 1 || to.columns == 1;
  const Matrices<const T> source = is_turned ? from.transposed() : from;
  const Matrices<T> target = is_turned ? to.transposed() : to;
  const Workers workers = workers_.for_work(to.size(), 2 * tuning::terms_per_worker);
  workers.run("samesum::copy", [&](int worker) {
    const Range rows = Range{0, target.rows}.share(worker, workers.size());
    if (source.column_stride == 1 && target.column_stride == 1) {
      for (Index i = rows.first; i < rows.end(); ++i)
        std::copy_n(&source(i, 0), target.columns, &target(i, 0));
      return;
    }
    constexpr Index tile = 32;  // A transposing copy must use each cache line while it has it.
    for (Index i0 = rows.first; i0 < rows.end(); i0 += tile) {
      for (Index j0 = 0; j0 < target.columns; j0 += tile) {
        for (Index i = i0; i < smaller(i0 + tile, rows.end()); ++i) {
          for (Index j = j0; j < smaller(j0 + tile, target.columns); ++j)
            target(i, j) = source(i, j);
        }
      }
    }
  });
}

void HostEngine::write_sums(const Matrices<const T>& sums, const Output<T>& out) {
  for (Index i = 0; i < out.c.size(); ++i) WriteSums<T>{sums, out}(i);
}

// Workers take whole items for as long as there is one for each, and share the rest.
Index HostEngine::share_batch(const MatrixProduct<T>& batch, Index products_per_worker,
                              TakeItems take) {
  constexpr Index products_per_item = 256;  // the cost of starting one
  const Index items = batch.a.batch;
  const Workers workers = workers_.for_work(
      batch.out.c.size() * batch.a.columns + items * products_per_item, products_per_worker);
  const Index apart = workers.size() > 1 ? items - items % workers.size() : 0;
  std::atomic<Index> total = 0;
  if (apart > 0) {
    Workspace* const own = workspace().for_workers(workers.size());
    workers.run("samesum::batch", [&](int worker) {
      HostEngine one(Workers(), own + worker);
      total += take(one, batch.items(Range{0, apart}.share(worker, workers.size())));
    });
  }
  if (apart == items) return total;
  HostEngine all(workers, &workspace());
  return total + take(all, batch.items({apart, items - apart}));
}

}  // namespace samesum::detail::inline SAMESUM_TARGET

namespace samesum::detail {

template <>
std::unique_ptr<Engine<Value>> engine_of<Value, CpuTarget::SAMESUM_CPU>(const Workers& workers,
                                                                        Workspace* workspace) {
  return std::make_unique<HostEngine>(workers, workspace);
}

}  // namespace samesum::detail
