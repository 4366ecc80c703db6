#pragma once

#include <vector>

#include "samesum/core/terms.hpp"
#include "samesum/core/workers.hpp"
#include "samesum/host/tuning.hpp"
#include "samesum/order.hpp"

namespace samesum::detail::inline SAMESUM_TARGET {

/// Gives each worker a run of whole chunks. The first adds to `total`, and the others to results of
/// their own, which are then joined to it from left to right.
template <Real T, class Result, class Work, class Join>
void reduce_shares(const Workers& all, const char* label, const Terms<T>& terms, Range range,
                   Result& total, const Work& work, const Join& join) {
  const Index term_bytes = terms.factors * Index{sizeof(T)};
  const Workers workers =
      all.for_work(range.count, terms.is_contiguous() ? tuning::bytes_per_worker / term_bytes
                                                      : tuning::terms_per_worker);
  std::vector<Result> others(static_cast<std::size_t>(workers.size() - 1));
  workers.run(label, [&](int worker) {
    const Range share = range.share(worker, workers.size(), order::reduce_chunk<T>);
    with_factors(terms, [&](auto factors) {
      work(factors, share, worker == 0 ? total : others[static_cast<std::size_t>(worker - 1)]);
    });
  });
  for (const Result& other : others) join(total, other);
}

}  // namespace samesum::detail::inline SAMESUM_TARGET
