#include "bindings/common/accumulators.hpp"

#include <cstring>
#include <vector>

#include "samesum/exact_accumulator.hpp"

namespace samesum::bindings {
namespace {

using accumulators::LongAccumulator;

// The first word says whether the others hold a LongAccumulator.
static_assert(sizeof(LongAccumulator) + sizeof(std::int64_t) <= sizeof(samesum_accumulator));
static_assert(std::is_trivially_copyable_v<LongAccumulator>);

template <Real T>
ExactAccumulator<T> load(const samesum_accumulator& stored) {
  ExactAccumulator<T> total;
  if (stored.opaque[0] != 0)
    std::memcpy(static_cast<void*>(&total.held()), stored.opaque + 1, sizeof(LongAccumulator));
  return total;
}

void store(const LongAccumulator& total, samesum_accumulator& stored) {
  stored.opaque[0] = 1;
  std::memcpy(stored.opaque + 1, &total, sizeof(total));
}

}  // namespace

template <Real T>
void accumulate(const Call& call, const detail::FieldOperand<T>& field,
                samesum_accumulator& total) {
  ExactAccumulator<T> sum = load<T>(total);
  call.driver<T>()->accumulate(field, field.every_axis(), {&sum, 1});
  store(sum.held(), total);
}

void merge(samesum_accumulator& total, const samesum_accumulator& other) {
  ExactAccumulator<double> sum = load<double>(total);
  sum += load<double>(other);
  store(sum.held(), total);
}

template <Real T>
void round_totals(const Call& call, std::span<const samesum_accumulator> totals,
                  std::span<T> results) {
  std::vector<ExactAccumulator<T>> mine;
  mine.reserve(totals.size());
  for (const samesum_accumulator& total : totals) mine.push_back(load<T>(total));
  detail::add_over_peers<T>(call.function, call.peers, mine, results);
}

#define SAMESUM_INSTANTIATE(T)                                                                 \
  template void accumulate(const Call&, const detail::FieldOperand<T>&, samesum_accumulator&); \
  template void round_totals(const Call&, std::span<const samesum_accumulator>, std::span<T>);
SAMESUM_INSTANTIATE(float)
SAMESUM_INSTANTIATE(double)

}  // namespace samesum::bindings
