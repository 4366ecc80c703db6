#include "samesum/device/exact_reduction.hpp"
#include "samesum/device/reduce.hpp"
#include "samesum/reduce.hpp"
#include "support/device.hpp"
#include "support/spaces.hpp"

namespace test::library {

struct Tag {};

template <class T, class Sum>
struct AddTerm {
  static constexpr int width = 7;

  const T* a;
  const T* b;
  int* calls;
  int count;

  KOKKOS_FUNCTION void operator()(int i, Sum& sum) const {
    if (i >= count) return;
    Kokkos::atomic_add(calls + i, 1);
    if constexpr (std::is_same_v<Sum, T>) {
      sum += a[i];
    } else {
      sum += samesum::Product<T>{a[i], b[i]};
    }
  }
  KOKKOS_FUNCTION void operator()(Tag, int i, Sum& sum) const { (*this)(i, sum); }
  KOKKOS_FUNCTION void operator()(int i, int j, Sum& sum) const { (*this)(i * width + j, sum); }
  KOKKOS_FUNCTION void operator()(const Kokkos::TeamPolicy<>::member_type& team, Sum& sum) const {
    Kokkos::single(Kokkos::PerTeam(team), [&] { (*this)(team.league_rank(), sum); });
  }
};

template <class T>
typename OnDevice<T>::Reduced OnDevice<T>::reduce(Policy policy, const Terms<T>& terms) {
  const auto count = static_cast<int>(terms.a.size());
  const Operand<T> left(terms.a, {1, count, 1});
  const Operand<T> right(terms.b, {1, std::ssize(terms.b), 1});
  const Placed a(Default(), left);
  const Placed b(Default(), right);
  const Kokkos::View<int*> calls("calls", terms.a.size());
  samesum::ExactAccumulator<T> total;
  const auto run = [&]<class Sum>(const AddTerm<T, Sum>& functor) {
    const auto with = [&](const auto& indices) {
      samesum::detail::reduce_in_window("test", indices, functor, total);
    };
    if (policy == Policy::range) with(Kokkos::RangePolicy<>(0, count));
    if (policy == Policy::teams) with(Kokkos::TeamPolicy<>(count, Kokkos::AUTO));
    if constexpr (std::is_same_v<Sum, T>) {
      if (policy == Policy::tagged_range) with(Kokkos::RangePolicy<Tag>(0, count));
      if (policy == Policy::two_ranges)
        with(Kokkos::MDRangePolicy<Kokkos::Rank<2>>({0, 0},
                                                    {count / functor.width + 1, functor.width}));
    }
  };
  if (terms.b.empty()) {
    run(AddTerm<T, T>{a.vector().data(), nullptr, calls.data(), count});
  } else {
    run(AddTerm<T, samesum::ExactAccumulator<T>>{a.vector().data(), b.vector().data(), calls.data(),
                                                 count});
  }
  const auto counted = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), calls);
  return {total.value(), std::count(counted.data(), counted.data() + count, 1) == count};
}

template <class T>
struct PiAtOnce {
  KOKKOS_FUNCTION T operator()(T x) const { return 4 / (1 + x * x); }
  template <int N>
  KOKKOS_FUNCTION void evaluate_at_once(T (&points)[N]) const {
    for (T& x : points) x = (*this)(x);
  }
};

template <class T>
T OnDevice<T>::integrate_at_once(Mode mode, Index n) {
  static_assert(samesum::detail::takes_several_points<samesum::detail::Midpoints<T, PiAtOnce<T>>>);
  return with_space(all_targets().back(), [&](const auto& space) {
    return mode == Mode::naive
               ? samesum::integrate(space, PiAtOnce<T>{}, T{0}, T{1}, n, samesum::naive)
               : samesum::integrate(space, PiAtOnce<T>{}, T{0}, T{1}, n, samesum::pairwise);
  });
}

template struct OnDevice<float>;
template struct OnDevice<double>;

}  // namespace test::library
