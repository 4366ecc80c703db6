#pragma once
// What a reduction adds up. A term is a value, or a Product left unmultiplied.

#include <type_traits>
#include <utility>

#include "samesum/core/field.hpp"
#include "samesum/range.hpp"

namespace samesum {

/// The term a * b. A functor returns this to have the mode form the product, exactly if it can.
template <Real T>
struct Product {
  T a;
  T b;
};

namespace detail {

template <class Term>
struct TermTraits {
  using Value = Term;
  static constexpr int factors = 1;
};
template <class T>
struct TermTraits<Product<T>> {
  using Value = T;
  static constexpr int factors = 2;
};

/// For a functor whose call with an index gives that term.
template <class Functor>
using TermOf = std::remove_cvref_t<decltype(std::declval<const Functor&>()(Index{}))>;
template <class Functor>
using ValueOf = typename TermTraits<TermOf<Functor>>::Value;
template <class Functor>
inline constexpr int factors_of = TermTraits<TermOf<Functor>>::factors;

template <Real T>
SAMESUM_INLINE void store_term(T value, T* a, T* /*b*/) {
  *a = value;
}
template <Real T>
SAMESUM_INLINE void store_term(Product<T> product, T* a, T* b) {
  *a = product.a;
  *b = product.b;
}

/// A caller's functor, compiled in the caller's file for the engine that will add its terms.
template <Real T>
class ComputedTerms {
 public:
  /// Writes the terms' first factors to `a`, and any second ones to `b`, in the engine's memory.
  virtual void evaluate(Range range, T* a, T* b) const = 0;

 protected:
  ~ComputedTerms() = default;
};

/// Terms of any origin, as the driver hands them to an engine.
template <Real T>
struct Terms {
  int factors = 1;
  const T* data[2] = {};  // of each factor, unless one of the next two is given
  Index stride[2] = {1, 1};
  const ComputedTerms<T>* computed = nullptr;
  const FieldTerms<T>* field = nullptr;

  [[nodiscard]] bool is_contiguous() const {
    return computed == nullptr && field == nullptr && stride[0] == 1 && stride[factors - 1] == 1;
  }
};

/// Calls f with the number of factors as a constant.
template <Real T, class F>
decltype(auto) with_factors(const Terms<T>& terms, const F& f) {
  return terms.factors == 1 ? f(std::integral_constant<int, 1>{})
                            : f(std::integral_constant<int, 2>{});
}

}  // namespace detail
}  // namespace samesum
