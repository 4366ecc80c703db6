#include "support/library.hpp"

#include <cstdlib>

#include "samesum/core/node.hpp"
#include "samesum/core/tree.hpp"
#include "samesum/device/reduce.hpp"
#include "samesum/samesum.hpp"
#include "support/spaces.hpp"

#ifdef TEST_WITH_BLAS
#include "samesum/blas/blas.hpp"
#endif
#ifdef TEST_WITH_MPI
#include "samesum/mpi/gemm.hpp"
#include "samesum/mpi/matvec.hpp"
#include "samesum/mpi/reduce.hpp"
#endif

namespace test::library {

/// Calls f(space, x, y) with the terms' factors as views.
template <class T, class F>
auto with_vectors(Target target, const Terms<T>& terms, Index gap, const F& f) {
  const Operand<T> a(terms.a, {1, std::ssize(terms.a), 1}, Layout::left, gap);
  const Operand<T> b(terms.b, {1, std::ssize(terms.b), 1}, Layout::left, gap);
  return with_space(target, [&](const auto& space) {
    return f(space, Placed(space, a).vector(), Placed(space, b).vector());
  });
}

template <class T, bool IsDot>
struct TermAt {
  const T* a;
  const T* b;

  KOKKOS_FUNCTION auto operator()(Index i) const {
    if constexpr (IsDot) {
      return samesum::Product<T>{a[i], b[i]};
    } else {
      return a[i];
    }
  }
};

template <class T>
struct IntegrandAt {
  Integrand integrand;

  KOKKOS_FUNCTION T operator()(T x) const {
    if (integrand == Integrand::one) return 1;
    if (integrand == Integrand::cancelling) return T{1e30} * (x - T{0.5});
    return 4 / (integrand == Integrand::pi ? 1 + x * x : samesum::simd::fma(x, x, T{1}));
  }
};

std::vector<Target> all_targets() {
  std::vector<Target> all;
#ifdef KOKKOS_ENABLE_SERIAL
  all.push_back({Space::serial});
#endif
#ifdef KOKKOS_ENABLE_OPENMP
  all.push_back({Space::threads});
#endif
  // The GPU's engine does not depend on the CPU target, so one run of it is enough.
  if (std::getenv("SAMESUM_CPU") != nullptr) return all;
  all.push_back({has_device ? Space::device : Space::teams});
  return all;
}

std::vector<Target> blas_targets() {
  std::vector<Target> all;
#ifdef TEST_WITH_BLAS
  for (const Target target : all_targets()) {
    if (target.space != Space::teams) all.push_back({target.space, true});
  }
#endif
  return all;
}

int host_threads() { return static_cast<int>(Host().concurrency()); }

std::string describe(Target target, Mode mode) {
  constexpr const char* modes[] = {"naive", "pairwise", "kahan", "double", "exact"};
  constexpr const char* spaces[] = {"serial", "threads", "teams", "the device"};
  return std::string(target.is_blas ? "blas" : modes[static_cast<int>(mode)]) + " on " +
         spaces[static_cast<int>(target.space)];
}

template <class T>
T Library<T>::reduce(Target target, Mode mode, const Terms<T>& terms, bool is_dot, Index gap) {
  return with_vectors(
      target, terms, gap, [&]<class S>(const S& space, const auto& x, const auto& y) {
#ifdef TEST_WITH_BLAS
        if constexpr (Kokkos::is_execution_space<S>::value) {
          if (target.is_blas) return samesum::blas::dot(space, x, y);
        }
#endif
#ifdef TEST_WITH_MPI
        if (target.grid != nullptr) {
          return is_dot ? samesum::mpi::dot(target.grid->all(), space, x, y, mode)
                        : samesum::mpi::sum(target.grid->all(), space, x, mode);
        }
#endif
        return is_dot ? samesum::dot(space, x, y, mode) : samesum::sum(space, x, mode);
      });
}

template <class T>
T Library<T>::reduce_functor(Target target, Mode mode, const Terms<T>& terms, bool is_dot) {
  return with_vectors(target, terms, 1, [&](const auto& space, const auto& x, const auto& y) {
    const auto run = [&](const auto& functor) {
#ifdef TEST_WITH_MPI
      if (target.grid != nullptr)
        return samesum::mpi::reduce(target.grid->all(), space, std::ssize(terms.a), functor, mode);
#endif
      return samesum::reduce(space, std::ssize(terms.a), functor, mode);
    };
    return is_dot ? run(TermAt<T, true>{x.data(), y.data()})
                  : run(TermAt<T, false>{x.data(), nullptr});
  });
}

template <class T>
T Library<T>::integrate(Target target, Mode mode, Integrand integrand, Index n) {
  const IntegrandAt<T> f{integrand};
  return with_space(target, [&](const auto& space) {
#ifdef TEST_WITH_MPI
    if (target.grid != nullptr)
      return samesum::mpi::integrate(target.grid->all(), space, f, T{0}, T{1}, n, mode);
#endif
    return samesum::integrate(space, f, T{0}, T{1}, n, mode);
  });
}

template <class T>
Index Library<T>::multiply(Target target, Mode mode, Kernel kernel, const Operand<T>& left,
                           const Operand<T>& right, Operand<T>& output, Scaling<T> scaling,
                           samesum::Workspace* workspace) {
  const T alpha = scaling.alpha;
  const T beta = scaling.beta;
  const bool is_gemm = kernel == Kernel::gemm;
  return with_space(target, [&]<class S>(const S& space) {
    const Placed a(space, left);
    const Placed b(space, right);
    const Placed c(space, output);
    const Index fallbacks = [&]() -> Index {
#ifdef TEST_WITH_BLAS
      if constexpr (Kokkos::is_execution_space<S>::value) {
        if (target.is_blas) {
          is_gemm
              ? samesum::blas::gemm(space, alpha, a.matrices(), b.matrices(), beta, c.matrices())
              : samesum::blas::matvec(space, alpha, a.matrices(), b.vectors(), beta, c.vectors());
          return 0;
        }
      }
#endif
#ifdef TEST_WITH_MPI
      if (target.grid != nullptr) {
        return is_gemm ? samesum::mpi::gemm(*target.grid, space, alpha, a.matrix(), b.matrix(),
                                            beta, c.matrix(), mode, workspace)
                       : samesum::mpi::matvec(target.grid->all(), space, alpha, a.matrix(),
                                              b.vector(), beta, c.vector(), mode, workspace);
      }
#endif
      return is_gemm ? samesum::gemm(space, alpha, a.matrices(), b.matrices(), beta, c.matrices(),
                                     mode, workspace)
                     : samesum::matvec(space, alpha, a.matrices(), b.vectors(), beta, c.vectors(),
                                       mode, workspace);
    }();
    c.copy_back();
    return fallbacks;
  });
}

template <class T>
bool Library<T>::certifies(Target target, const Terms<T>& terms, bool is_dot) {
  return with_vectors(target, terms, 1, [&](const auto& space, const auto& x, const auto& y) {
    samesum::detail::Forest<samesum::detail::Node<T>> forest;
    samesum::detail::engine_for<T>(space)->sum_chunks(Mode::exact,
                                                      {is_dot ? 2 : 1, {x.data(), y.data()}},
                                                      {0, std::ssize(terms.a)}, true, forest);
    return std::isfinite(forest.total().value());
  });
}

template struct Library<float>;
template struct Library<double>;

}  // namespace test::library
