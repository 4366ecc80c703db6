#pragma once

#include <atomic>

#include "samesum/detail/host/workers.hpp"
#include "samesum/detail/matrices.hpp"

namespace samesum::detail {

/// Adds up multiply(workers, workspace, items) over the runs of a batch. Workers take whole items
/// for as long as there is one for each, and share the rest.
template <SumMode Mode, Real T, class Multiply>
Index share_batch(const Workers& all, Workspace& workspace, const MatrixProduct<Mode, T>& product,
                  Index products_per_worker, const Multiply& multiply) {
  constexpr Index overhead = 256;
  const Index batch = product.a.batch;
  const Workers workers = all.for_work(product.out.c.size() * product.a.columns + batch * overhead,
                                       products_per_worker);
  const Index apart = workers.size() > 1 ? batch - batch % workers.size() : 0;
  std::atomic<Index> total = 0;
  const auto take = [&](const Workers& team, Workspace& room, Range items) {
    if (items.count > 0) total += multiply(team, room, product.items(items));
  };
  if (apart > 0) {
    workers.run("samesum::batch", [&](int worker) {
      const WorkspaceLease room;
      take(Workers(), *room, Range{0, apart}.share(worker, workers.size()));
    });
  }
  take(workers, workspace, {apart, batch - apart});
  return total;
}

}  // namespace samesum::detail
