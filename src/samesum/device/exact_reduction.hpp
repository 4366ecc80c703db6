#pragma once
// A caller's parallel_reduce, made exact on a GPU. A whole long accumulator is too large for Kokkos
// to reduce there. So it reduces only the limbs that usual magnitudes reach, and any other term is
// added atomically to limbs in device memory. Only the caller's functor does that, and never a
// join, which Kokkos may repeat.

#include <string>
#include <utility>
#include <vector>

#include "samesum/device/teams.hpp"
#include "samesum/exact_accumulator.hpp"

namespace samesum::detail {

/// The limbs for terms from about 1e-49 to 1e37. Its odd size spreads threads over scratch's banks.
struct Window {
  using Digits = accumulators::Digits;
  static constexpr int count = 12;  // The last takes only carries.
  static constexpr int first = (-216 - Digits::lowest_exponent) / Digits::bits;

  std::int64_t limbs[count];
  int deposits;
  int has_spilled;

  SAMESUM_INLINE void carry() {
    SAMESUM_UNROLL
    for (int i = 0; i + 1 < count; ++i) {
      limbs[i + 1] += limbs[i] >> Digits::bits;
      limbs[i] &= Digits::mask;
    }
    deposits = 0;
  }

  SAMESUM_INLINE void count_deposits(int more) {
    deposits += more;
    if (deposits >= accumulators::LongAccumulator::carry_interval) carry();
  }
};

class WindowSum {
 public:
  using reducer = WindowSum;
  using value_type = Window;
  using result_view_type = Kokkos::View<Window, Kokkos::HostSpace, Kokkos::MemoryUnmanaged>;

  explicit WindowSum(Window& total) : total_(&total) {}

  KOKKOS_FUNCTION static void init(Window& sum) { sum = {}; }
  KOKKOS_FUNCTION static void join(Window& sum, const Window& other) { add(sum, other); }
#if KOKKOS_VERSION < 30700
  KOKKOS_FUNCTION static void join(volatile Window& sum, const volatile Window& other) {
    add(sum, other);
  }
#endif

  [[nodiscard]] KOKKOS_FUNCTION Window& reference() const { return *total_; }
  [[nodiscard]] KOKKOS_FUNCTION result_view_type view() const { return result_view_type(total_); }
  [[nodiscard]] KOKKOS_FUNCTION static bool references_scalar() { return true; }

 private:
  /// Kokkos 3 needs each access to be volatile.
  template <class To, class From>
  SAMESUM_INLINE static void add(To& sum, const From& other) {
    Window both;
    SAMESUM_UNROLL
    for (int i = 0; i < Window::count; ++i) both.limbs[i] = sum.limbs[i] + other.limbs[i];
    both.deposits = sum.deposits;
    both.count_deposits(other.deposits + 1);
    SAMESUM_UNROLL
    for (int i = 0; i < Window::count; ++i) sum.limbs[i] = both.limbs[i];
    sum.deposits = both.deposits;
    sum.has_spilled = sum.has_spilled | other.has_spilled;
  }

  Window* total_;
};

/// Takes digits, as a long accumulator does.
struct WindowSink {
  using Digits = accumulators::Digits;
  /// Neighbouring threads spill to different copies of the limbs.
  static constexpr int copies = 64;

  Window& window;
  std::int64_t* spills;

  SAMESUM_INLINE void operator()(int limb, std::int64_t d0, std::int64_t d1,
                                 std::int64_t d2) const {
    const int place = limb - Window::first;
    if (place >= 0 && place + 3 < Window::count) {
      window.limbs[place] += d0;
      window.limbs[place + 1] += d1;
      window.limbs[place + 2] += d2;
      window.count_deposits(1);
    } else {
      window.has_spilled = 1;
      spill(limb, d0);
      spill(limb + 1, d1);
      spill(limb + 2, d2);
    }
  }

 private:
  /// Whoever finds a limb large moves as much to the next as any addition brings, so none
  /// overflows. The counts of terms that are not finite never grow so large.
  SAMESUM_INLINE void spill(int limb, std::int64_t amount) const {
    constexpr std::int64_t large = std::int64_t{1} << 48;
#ifdef SAMESUM_DEVICE_PASS
    limb += static_cast<int>((threadIdx.x + threadIdx.y + blockIdx.x) % copies) * Digits::limbs;
#endif
    for (auto* at = reinterpret_cast<Counter*>(spills + limb); amount != 0; ++at) {
      const auto before =
          static_cast<std::int64_t>(Kokkos::atomic_fetch_add(at, static_cast<Counter>(amount)));
      amount = before > large ? 1 : before < -large ? -1 : 0;
      if (amount != 0) Kokkos::atomic_add(at, static_cast<Counter>(-amount) << Digits::bits);
    }
  }
};

/// Only a parameter of type T& takes the braces. An `auto&` must get an ExactAccumulator.
template <class Functor, class T, class... Leading>
concept TakesPlainSum = requires(const Functor& functor, T& sum, Leading&... leading) {
  functor(leading..., {sum});
};

/// Calls the caller's functor once, with a sum of its own, and adds what it leaves there.
template <Real T, class Functor>
struct AddToWindow {
  using value_type = Window;

  Functor functor;
  std::int64_t* spills;

  [[nodiscard]] std::size_t team_shmem_size([[maybe_unused]] int team_size) const {
    if constexpr (requires { functor.team_shmem_size(team_size); }) {
      return functor.team_shmem_size(team_size);
    } else {
      return 0;
    }
  }

  /// The last argument is the window.
  template <class... Arguments>
  SAMESUM_INLINE void operator()(Arguments&&... arguments) const {
    put_window_first(arguments...);
  }

 private:
  template <class First, class... Rest>
  SAMESUM_INLINE void put_window_first(First& first, Rest&... rest) const {
    if constexpr (std::is_same_v<First, Window>) {
      call({first, spills}, rest...);
    } else {
      put_window_first(rest..., first);
    }
  }

  template <class... Leading>
  SAMESUM_INLINE void call(const WindowSink& sink, Leading&... leading) const {
    using accumulators::Digits;
    if constexpr (TakesPlainSum<Functor, T, Leading...>) {
      T sum = 0;
      functor(leading..., sum);
      once([&] { Digits::of(accumulators::LongAccumulator::widened(sum), sink); }, leading...);
    } else {
      ExactAccumulator<T> sum;
      functor(leading..., sum);
      static_cast<void>(static_cast<T&>(sum));  // This takes in what it had lent.
      sum.held().carry();
      once(
          [&] {
            for (int i = 0; i < Digits::limbs; ++i) {
              if (const std::int64_t limb = sum.held().limbs()[i]; limb != 0) sink(i, limb, 0, 0);
            }
          },
          leading...);
    }
  }

  /// The vector lanes of a team's thread all make the same call, which counts once.
  template <class Add, class First, class... Rest>
  SAMESUM_INLINE static void once(const Add& add, [[maybe_unused]] First& first, Rest&... rest) {
    if constexpr (sizeof...(Rest) > 0) {
      once(add, rest...);
    } else if constexpr (requires { first.team_rank(); }) {
      Kokkos::single(Kokkos::PerThread(first), add);
    } else {
      add();
    }
  }
};

/// As parallel_reduce, with a policy that is an object.
template <Real T, class Policy, class Functor>
void reduce_in_window(const std::string& label, const Policy& policy, const Functor& functor,
                      ExactAccumulator<T>& total) {
  using accumulators::Digits;
  constexpr Index limbs = Index{WindowSink::copies} * Digits::limbs;
  const Teams<typename Policy::execution_space> teams{policy.space()};
  WorkspaceLease lease(nullptr);
  Arena& arena = teams.arena_in(*lease);
  const Arena::Scope scope(arena);
  auto* const spills = arena.take<std::int64_t>(limbs);
  teams.clear(spills, limbs);

  Window window{};
  Kokkos::parallel_reduce(label, policy, AddToWindow<T, Functor>{functor, spills},
                          WindowSum(window));
  teams.space.fence();

  total.clear();
  for (int i = 0; i < Window::count; ++i)
    total.held().add_integer(window.limbs[i],
                             (Window::first + i) * Digits::bits + Digits::lowest_exponent);
  if (window.has_spilled == 0) return;
  std::vector<std::int64_t> spilled(limbs);
  teams.download(spills, spilled.data(), limbs);
  for (Index first = 0; first < limbs; first += Digits::limbs)
    total.held().add_limbs(spilled.data() + first);
}

}  // namespace samesum::detail
