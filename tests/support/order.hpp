#pragma once
// docs/order.md as plain loops. It shares only the names of the modes with the library.

#include <cmath>
#include <cstddef>
#include <type_traits>
#include <vector>

#include "samesum/modes.hpp"

namespace oracle {

using samesum::Mode;

enum class Kernel { sum, matvec, gemm };

/// Terms a[i], or if b is not empty a[i] * b[i].
template <class T>
struct Terms {
  std::vector<T> a;
  std::vector<T> b{};
};

template <class W>
struct State {
  W sum = 0;
  W error = 0;
};

/// Rounded through memory, so that no compiler can fuse it into a sum.
template <class W>
W rounded_product(W a, W b) {
  const volatile W product = a * b;
  return product;
}

enum class Method { plain, kahan, double_word };

template <class W>
State<W> add_term(Method method, State<W> s, W a, W b) {
  if (method == Method::plain) return {std::fma(a, b, s.sum), 0};
  if (method == Method::kahan) {
    const W next = std::fma(a, b, s.sum);
    return {next, s.error + std::fma(a, b, s.sum - next)};
  }
  const W next = s.sum + rounded_product(a, b);
  const W absorbed = next - s.sum;
  return {next, s.error + ((s.sum - (next - absorbed)) + std::fma(a, b, -absorbed))};
}

template <class W>
State<W> merge(Method method, State<W> left, State<W> right) {
  if (method == Method::plain) return {left.sum + right.sum, 0};
  return add_term<W>(Method::double_word, {left.sum, left.error + right.error}, right.sum, 1);
}

template <class W, class T>
W sum_in_order(Method method, const Terms<T>& terms, std::size_t lanes) {
  const std::size_t chunk = 64 * lanes;
  std::vector<State<W>> nodes;
  for (std::size_t first = 0; first < terms.a.size(); first += chunk) {
    std::vector<State<W>> lane(lanes);
    for (std::size_t i = first; i < terms.a.size() && i < first + chunk; ++i) {
      lane[i % lanes] =
          add_term<W>(method, lane[i % lanes], terms.a[i], terms.b.empty() ? 1 : terms.b[i]);
    }
    for (std::size_t half = lanes / 2; half > 0; half /= 2) {
      for (std::size_t l = 0; l < half; ++l) lane[l] = merge(method, lane[l], lane[l + half]);
    }
    nodes.push_back(lane[0]);
  }
  for (std::size_t step = 1; step < nodes.size(); step *= 2) {
    for (std::size_t i = 0; i + step < nodes.size(); i += 2 * step)
      nodes[i] = merge(method, nodes[i], nodes[i + step]);
  }
  return nodes.empty() ? 0 : nodes[0].sum + nodes[0].error;
}

template <class T>
std::size_t lanes_of(Kernel kernel) {
  if (kernel == Kernel::gemm) return 1;
  return (kernel == Kernel::matvec ? 64 : 512) / sizeof(T);
}

/// For pairwise, kahan and double, before the rule for results that are not finite.
template <class T>
T ordered_sum(Mode mode, const Terms<T>& terms, Kernel kernel) {
  const std::size_t lanes = lanes_of<T>(kernel);
  if (mode != Mode::doubled)
    return sum_in_order<T>(mode == Mode::kahan ? Method::kahan : Method::plain, terms, lanes) +
           T{0};
  return static_cast<T>(sum_in_order<double>(
             std::is_same_v<T, float> ? Method::plain : Method::double_word, terms, lanes)) +
         T{0};
}

template <class T>
T left_to_right(const Terms<T>& terms) {
  T sum = 0;
  for (std::size_t i = 0; i < terms.a.size(); ++i)
    sum += terms.b.empty() ? terms.a[i] : rounded_product(terms.a[i], terms.b[i]);
  return sum;
}

}  // namespace oracle
