// Sparse matvec on a CPU. SIMD runs across the lanes of a slice.

#include <algorithm>
#include <atomic>
#include <span>

#include "samesum/core/accumulators/bracketed.hpp"
#include "samesum/core/accumulators/long_accumulator.hpp"
#include "samesum/core/accumulators/sparse_multiples.hpp"
#include "samesum/core/sparse_slices.hpp"
#include "samesum/host/sparse_engine.hpp"

namespace samesum::detail::inline SAMESUM_TARGET {
namespace {

using T = Value;

/// How many steps ahead the matrix is asked for.
constexpr Index prefetched_steps = 16;

/// Finishing a slice or a join costs about as much as so many steps.
constexpr Index steps_to_finish = 3;

template <class Acc>
constexpr int packs_in_slice = slice_lanes / pack_width<Word<Acc>>;

/// One worker's part of a product. `Usual` is the mode's accumulator.
template <class Usual>
class SliceWorker {
 public:
  using Acc = RowSum<Usual, T>;

  SliceWorker(const SlicedRows<T>& a, const T* x, const Output<T>& out, Acc* nodes)
      : a_(a), x_(x), out_(out), nodes_(nodes) {}

  /// These two return how many outputs fell back.
  Index take_slices(Range slices) {
    for (const Slice& slice : std::span(a_.slices + slices.first, a_.slices + slices.end())) {
      if (slice.destination == Destination::listed_nodes) {
        keep_leaves(slice);
      } else {
        write_rows(slice);
      }
    }
    return fallbacks_;
  }

  Index take_joins(Range joins) {
    for (const Join& join : std::span(a_.joins + joins.first, a_.joins + joins.end())) {
      const Acc node = joined(join, nodes_);
      if (join.leaves.count == 0) {
        nodes_[join.target] = node;
        continue;
      }
      const std::span lanes(a_.lane_of_leaf + join.leaves.first,
                            a_.lane_of_leaf + join.leaves.end());
      T sum = rounded<T>(node);
      if (Usual::traits.is_certified && !is_bracketed && !all_finite(sum)) {
        Acc checked{};  // Certified leaves cannot decide a tie.
        add_leaves(checked, lanes);
        sum = rounded<T>(checked);
      }
      write(out_, &out_.c(join.target, 0), accepts(out_, sum) ? sum : exact_sum(lanes));
    }
    return fallbacks_;
  }

 private:
  /// What the packs add to.
  using Quick = std::conditional_t<Usual::traits.is_certified, accumulators::TieDecider<T>, Acc>;
  static constexpr bool is_bracketed = !std::is_same_v<Quick, Acc>;
  using V = Pack<Word<Acc>>;
  using Sums = Like<T, V>;
  static constexpr int packs = packs_in_slice<Acc>;

  /// Calls use(p, sums) for each pack p of the slice's lanes.
  template <class With, bool IsDiagonal, class Use>
  SAMESUM_HOST_INLINE void sum_packs(const Slice& slice, const Use& use) const {
    constexpr int together = smaller(packs, 2);
    constexpr Index columns_in_step = IsDiagonal ? 1 : slice_lanes;
    const Step<T>* const steps = a_.steps + slice.first_step;
    const std::int32_t* const columns = a_.columns + slice.first_column;
    const T* const x = x_;
    const int count = slice.steps;
    for (int first = 0; first < packs; first += together) {
      Packed<With> sums[together]{};
      const auto for_products = [&](int s, const auto& add) SAMESUM_INLINE_LAMBDA {
        const std::int32_t* const own = columns + s * columns_in_step;
        if constexpr (!IsDiagonal) prefetch(own, prefetched_steps * slice_lanes * 4);
        unrolled<together>([&](int p) SAMESUM_INLINE_LAMBDA {
          const int lane = (first + p) * width<V>;
          const T* const values = steps[s].values + lane;
          if (p * sizeof(Sums) % tuning::cache_line == 0)
            prefetch(values, prefetched_steps * Index{sizeof(Step<T>)});
          if constexpr (IsDiagonal) {
            add(sums[p], load<V>(values), load<V>(x + *own + lane));
          } else {
            add(sums[p], load<V>(values),
                convert<V>(generate<Sums>([&](int l) { return x[own[lane + l]]; })));
          }
        });
      };
      if (count > 0) {
        for_products(
            0, [](auto& sum, V a, V b) SAMESUM_INLINE_LAMBDA { sum.add_first_product(a, b); });
      }
      for (int s = 1; s < count; ++s)
        for_products(s, [](auto& sum, V a, V b) SAMESUM_INLINE_LAMBDA { sum.add_product(a, b); });
      unrolled<together>([&](int p) SAMESUM_INLINE_LAMBDA { use(first + p, sums[p]); });
    }
  }

  /// Says whether all are finite.
  template <class With>
  SAMESUM_HOST_INLINE bool round_rows(const Slice& slice, Sums (&sums)[packs]) const {
    Sums check{};
    const auto use = [&](int p, const Packed<With>& sum) SAMESUM_INLINE_LAMBDA {
      sums[p] = rounded<T>(sum);
      check += zero_if_finite(sums[p]);
    };
    if (slice.is_diagonal) {
      sum_packs<With, true>(slice, use);
    } else {
      sum_packs<With, false>(slice, use);
    }
    return !any(check != 0);
  }

  /// Tries an accumulator that takes a third of the work of a sum that checks itself, but decides
  /// less. Says whether attempt(accumulator) succeeded.
  template <class Attempt>
  SAMESUM_HOST_INLINE bool certifies(const Slice& slice, const Attempt& attempt) {
    if constexpr (Usual::traits.is_certified && !is_bracketed) {
      if (slices_without_certificate_-- > 0) return false;
      // For floats, a sum that checks itself is as quick as one of small multiples.
      using ForMultiples =
          std::conditional_t<std::is_same_v<T, double>, accumulators::SmallMultiples<double>, Acc>;
      const bool is_certified =
          slice.has_small_multiples ? attempt(ForMultiples{}) : attempt(Usual{});
      slices_without_certificate_ = is_certified ? 0 : tuning::tiles_without_certificate;
      return is_certified;
    }
    return false;
  }

  SAMESUM_HOST_INLINE void write_rows(const Slice& slice) {
    Sums sums[packs];
    const auto attempt = [&]<class With>(With)
                             SAMESUM_INLINE_LAMBDA { return round_rows<With>(slice, sums); };
    if (!certifies(slice, attempt) && !attempt(Quick{})) repair(slice, sums);
    const Output<T> out = out_;
    if (slice.destination == Destination::consecutive_outputs && out.c.row_stride == 1) {
      T* const y = out.c.data + slice.first_target;
      unrolled<packs>([&](int p) SAMESUM_INLINE_LAMBDA { write(out, y + p * width<V>, sums[p]); });
      return;
    }
    const auto output = [&](int l) -> T& { return out.c(a_.target_of(slice, l), 0); };
    T values[slice_lanes];
    for (int l = 0; l < slice_lanes && out.beta != 0; ++l)
      values[l] = l < slice.lanes ? output(l) : 0;
    unrolled<packs>([&](int p) { write(out, values + p * width<V>, sums[p]); });
    for (int l = 0; l < slice.lanes; ++l) output(l) = values[l];
  }

  SAMESUM_NOINLINE void repair(const Slice& slice, Sums (&sums)[packs]) {
    for (int l = 0; l < slice.lanes; ++l) {
      if (all_finite(sums[l / width<V>][l % width<V>])) continue;
      const T sum = rounded<T>(without_padding(slice, l));
      const Index lane = (&slice - a_.slices) * slice_lanes + l;
      sums[l / width<V>][l % width<V>] = accepts(out_, sum) ? sum : exact_sum({&lane, 1});
    }
  }

  /// Leaves that are decided on their own nearly always leave their row decided too.
  SAMESUM_NOINLINE void keep_leaves(const Slice& slice) {
    const auto attempt = [&]<class With>(With) SAMESUM_INLINE_LAMBDA {
      Sums check{};
      sum_packs<With, false>(slice, [&](int p, const Packed<With>& sums) SAMESUM_INLINE_LAMBDA {
        Packed<Acc> held;
        if constexpr (std::is_same_v<With, Acc>) {
          held = sums;
        } else {
          held = sums.with_bound();
        }
        check += zero_if_finite(rounded<T>(held));
        for (int l = p * width<V>; l < smaller<int>((p + 1) * width<V>, slice.lanes); ++l) {
          const Acc leaf = lane_of(held, l % width<V>);
          nodes_[a_.target_of(slice, l)] = all_finite(leaf.sum) ? leaf : without_padding(slice, l);
        }
      });
      return !any(check != 0);
    };
    if (!certifies(slice, attempt)) attempt(Quick{});
  }

  [[nodiscard]] SAMESUM_NOINLINE Acc without_padding(const Slice& slice, int lane) const {
    Acc sum{};
    a_.add_leaf(sum, slice, lane, {x_, 0});
    return sum;
  }

  template <class Total>
  void add_leaves(Total& total, std::span<const Index> lanes) const {
    for (const Index lane : lanes)
      a_.add_leaf(total, a_.slices[lane / slice_lanes], static_cast<int>(lane % slice_lanes),
                  {x_, 0});
  }

  T exact_sum(std::span<const Index> lanes) {
    ++fallbacks_;
    add_leaves(total_, lanes);
    return total_.take<T>();
  }

  const SlicedRows<T>& a_;
  const T* x_;
  Output<T> out_;
  Acc* nodes_;
  int slices_without_certificate_ = 0;
  Index fallbacks_ = 0;
  accumulators::LongAccumulator total_;
};

/// The first slice of a worker's share. The shares cost about the same.
Index first_slice_of(const SlicedRows<T>& a, int worker, int workers) {
  const Range cost{0, a.step_count + steps_to_finish * a.slice_count};
  const Index start = cost.share(worker, workers).first;
  const auto is_before = [&](const Slice& slice) {
    return slice.first_step + steps_to_finish * (&slice - a.slices) < start;
  };
  return std::partition_point(a.slices, a.slices + a.slice_count, is_before) - a.slices;
}

}  // namespace

Index HostSparseEngine::multiply(Mode mode, const SlicedRows<T>& a, Strided<const T> x,
                                 const Output<T>& out) {
  return with_accumulator<T>(mode, [&]<class Usual>(Usual) -> Index {
    const Arena::Scope scope(arena());
    auto* const nodes = arena().take<RowSum<Usual, T>>(a.node_count);
    T* const copy = arena().take<T>(x.stride == 1 ? 0 : x.count);
    if (workspace().is_measuring()) return 0;
    if (x.stride != 1)
      for_each_index(workers(), "samesum::copy", x.count, [&](Index i) { copy[i] = x[i]; });
    const auto worker = [&] {
      return SliceWorker<Usual>(a, x.stride == 1 ? x.data : copy, out, nodes);
    };

    std::atomic<Index> fallbacks = 0;
    const Workers some = workers().for_work(
        (a.step_count + steps_to_finish * a.slice_count) * slice_lanes, tuning::terms_per_worker);
    some.run("samesum::sparse_slices", [&](int w) {
      const Index first = first_slice_of(a, w, some.size());
      fallbacks += worker().take_slices({first, first_slice_of(a, w + 1, some.size()) - first});
    });
    for (const Range& round : a.rounds) {
      if (round.count == 0) break;
      const Workers few = some.for_work(round.count * order::leaf_terms, tuning::terms_per_worker);
      few.run("samesum::sparse_joins",
              [&](int w) { fallbacks += worker().take_joins(round.share(w, few.size())); });
    }
    return fallbacks;
  });
}

}  // namespace samesum::detail::inline SAMESUM_TARGET
