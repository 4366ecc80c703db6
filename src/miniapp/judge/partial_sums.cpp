#include "miniapp/judge/partial_sums.hpp"

#include <algorithm>

namespace miniapp::judge {

template <class F>
void PartialSums::advance(State& partial, const Chunk& chunk, const F& after_each) const {
  const bool is_integral = terms_.evidence().problem.integral != nullptr;
  with_arithmetic(method_.digits, [&](auto arithmetic) {
    auto loop = arithmetic.round(partial.loop);
    long double sum = partial.sum;
    Index count = partial.count;
    for (std::size_t i = 0; i < chunk.a.size(); ++i) {
      const double term = chunk.a[i] * chunk.b[i];
      sum += term;
      loop = arithmetic.add(loop, arithmetic.round(is_integral ? chunk.a[i] : term));
      after_each(PartialSum{++count, static_cast<double>(sum), arithmetic.round(loop * step_)});
    }
    partial = {count, sum, loop};
  });
}

PartialSums::PartialSums(Terms& terms, Index output, int digits)
    : terms_(terms), output_(output), method_{digits} {
  if (const Problem& problem = terms.evidence().problem; problem.integral)
    step_ = Grid(problem, method_).step;
  State partial;
  terms.visit(output, method_, [&](const Chunk& chunk) {
    Checkpoint checkpoint{partial, {}, {}};
    advance(partial, chunk, [&](const PartialSum& next) {
      checkpoint.sums.include(next.sum);
      checkpoint.loops.include(next.loop);
    });
    checkpoints_.push_back(checkpoint);
  });
}

void PartialSums::resume(State partial, Index end, const Visitor& visitor) const {
  terms_.visit(output_, method_, partial.count, end,
               [&](const Chunk& chunk) { advance(partial, chunk, visitor); });
}

PartialSum PartialSums::of_first(Index count) const {
  PartialSum last;
  if (count > 0) {
    resume(checkpoints_[static_cast<std::size_t>((count - 1) / Terms::chunk_size)].start, count,
           [&](const PartialSum& partial) { last = partial; });
  }
  return last;
}

void PartialSums::search(const Filter& filter, const Visitor& visitor) const {
  for (const auto& [start, sums, loops] : checkpoints_) {
    if (filter(start.count, sums.low, sums.high) || filter(start.count, loops.low, loops.high))
      resume(start, std::min(start.count + Terms::chunk_size, terms_.count(output_, method_)),
             visitor);
  }
}

}  // namespace miniapp::judge
