// Reductions. A short one is a single launch, whose teams hand their nodes straight to the host.

#include "samesum/device/reduce.hpp"

#include <vector>

#include "samesum/core/tree.hpp"
#include "samesum/device/engine.hpp"
#include "samesum/device/merge.hpp"

namespace samesum::detail::inline SAMESUM_ON_DEVICE {

using T = DeviceEngine::T;

template <int Factors>
struct FieldAt {
  FieldTerms<T> field;

  SAMESUM_INLINE auto operator()(Index i) const {
    const Offsets at = field.offsets_of(i);
    const bool is_present = field.is_present(at.mask);
    if constexpr (Factors == 1) {
      return is_present ? field.values[at.value] : T{0};
    } else {
      return is_present ? Product<T>{field.values[at.value], field.weights[at.weight]}
                        : Product<T>{};
    }
  }
};

namespace {

using UseKernels = FunctionRef<void(const DeviceTerms<T>&)>;

void with_arrays(const Device& device, Mode mode, const Terms<T>& terms, UseKernels use) {
  with_factors(terms, [&]<int Factors>(std::integral_constant<int, Factors>) {
    StridedArrays<T, Factors> arrays{{}, {terms.stride[0], terms.stride[1]}};
    for (int f = 0; f < Factors; ++f) arrays.start.factor[f] = terms.data[f];
    use(DeviceFunctor(device, arrays, mode));
  });
}

void with_kernels(const Device& device, Mode mode, const Terms<T>& terms, UseKernels use) {
  if (terms.computed != nullptr) return use(static_cast<const DeviceTerms<T>&>(*terms.computed));
  if (terms.field == nullptr) return with_arrays(device, mode, terms, use);
  with_factors(terms, [&]<int Factors>(std::integral_constant<int, Factors>) {
    use(DeviceFunctor(device, FieldAt<Factors>{*terms.field}, mode));
  });
}

/// The root of the range's chunks. launch(kernels, range, nodes) must write the teams' nodes.
template <class Acc, class Launch>
Acc sum_in_tree(const Device& device, DeviceEngine& engine, Mode mode, Terms<T> terms, Range range,
                const Launch& launch) {
  constexpr Index most_for_the_host = 256;
  constexpr Index few_terms = Index{1} << 21;
  Arena& arena = engine.arena();
  Arena& pinned = device.pinned_arena_in(engine.workspace());
  const Arena::Scope scope(arena);
  const Arena::Scope pinned_scope(pinned);

  // A slot's terms come one after another, so a short sum is quicker if they are computed first.
  if ((terms.computed != nullptr || terms.field != nullptr) && range.count <= few_terms) {
    T* const a = arena.take<T>(range.count);
    T* const b = arena.take<T>(terms.factors == 2 ? range.count : 0);
    engine.copy_terms(terms, range, a, b);
    terms = {terms.factors, {a, b}};
    range.first = 0;
  }

  Acc* const for_the_host = pinned.take<Acc>(most_for_the_host);
  Nodes<Acc> nodes{for_the_host, 1, ceil_div(range.count, terms_per_node<T>)};
  if (nodes.count > most_for_the_host) nodes.data = arena.take<Acc>(room_to_merge(1, nodes.count));
  with_kernels(device, mode, terms, [&](const DeviceTerms<T>& k) { launch(k, range, nodes.data); });
  nodes = merge_until(device, most_for_the_host, nodes, for_the_host);
  device.space.fence();
  Forest<Acc> forest;
  for (Index i = 0; i < nodes.count; ++i) forest.push(nodes.data[i]);
  return forest.total();
}

/// Bounds the memory for nodes, however long the sum.
constexpr int top_level = 20;

void add_lines(const Device& device, Arena& arena, const Terms<T>& terms, const LinesOfTerms& lines,
               DeviceEngine::TotalOf total) {
  constexpr Index limbs = accumulators::Digits::limbs;
  constexpr Index most_lines = 4096;
  const Arena::Scope scope(arena);
  std::vector<std::int64_t> on_host(
      static_cast<std::size_t>(smaller(lines.count, most_lines) * limbs));
  auto* const on_device = arena.take<std::int64_t>(std::ssize(on_host));
  for (Index line = 0; line < lines.count; line += most_lines) {
    const Index count = smaller(lines.count - line, most_lines);
    const Range first{lines.first.first + line * lines.stride, lines.first.count};
    for (Index done = 0; done < first.count; done += LinesOfTerms::longest) {
      device.clear(on_device, count * limbs);
      with_kernels(device, Mode::exact, terms, [&](const DeviceTerms<T>& k) {
        k.add_exactly({first.slice(done, LinesOfTerms::longest), count, lines.stride}, on_device);
      });
      device.download(on_device, on_host.data(), count * limbs);
      for (Index i = 0; i < count; ++i) total(line + i).add_limbs(on_host.data() + i * limbs);
    }
  }
}

}  // namespace

void DeviceEngine::sum_chunks(Mode mode, const Terms<T>& terms, Range range, bool ends_the_sum,
                              Forest<Node<T>>& forest) {
  constexpr Index chunk = order::reduce_chunk<T>;
  const Range chunks{forest.end(), ceil_div(range.count, chunk)};
  for_each_node(chunks, ends_the_sum, top_level, [&](Index first, int level) {
    with_accumulator<T>(mode, [&]<class Acc>(Acc) {
      if constexpr (!Acc::traits.is_sequential) {
        const Acc root = sum_in_tree<Acc>(
            device_, *this, mode, terms,
            range.slice((first - chunks.first) * chunk, chunk << level),
            [](const DeviceTerms<T>& k, Range part, Acc* nodes) { k.sum_nodes(part, nodes); });
        forest.push({mode, root}, level);
      }
    });
  });
}

T DeviceEngine::sum_naively(const Terms<T>& terms, Range range) {
  T sum = 0;
  with_kernels(device_, Mode::naive, terms,
               [&](const DeviceTerms<T>& k) { sum = k.sum_naively(range); });
  return sum;
}

/// A short first part shows whether a pass over the rest is likely to be wasted.
SelfCheckingOf<T> DeviceEngine::sum_self_checking(const Terms<T>& terms, Range range) {
  using Sum = SelfCheckingOf<T>;
  Sum total{};
  for (Index done = 0; done < range.count;) {
    if (total.residue != 0) return Sum::unknown();
    const Range part =
        range.slice(done, Index{order::reduce_chunk<T>} << (done == 0 ? 9 : top_level));
    total.merge(sum_in_tree<Sum>(
        device_, *this, Mode::exact, terms, part,
        [](const DeviceTerms<T>& k, Range some, Sum* nodes) { k.check_nodes(some, nodes); }));
    done += part.count;
  }
  return total;
}

void DeviceEngine::add_exactly(const Terms<T>& terms, Range range,
                               accumulators::LongAccumulator& total) {
  add_lines(
      device_, arena_, terms, {range}, [&](Index) -> auto& { return total; });
}

void DeviceEngine::add_lines_exactly(const Terms<T>& terms, Index lines, Index length,
                                     TotalOf total) {
  add_lines(device_, arena_, terms, {{0, length}, lines, length}, total);
}

void DeviceEngine::copy_terms(const Terms<T>& terms, Range range, T* a, T* b) {
  with_kernels(device_, Mode::exact, terms,
               [&](const DeviceTerms<T>& k) { k.evaluate(range, a, terms.factors == 2 ? b : a); });
}

}  // namespace samesum::detail::inline SAMESUM_ON_DEVICE
