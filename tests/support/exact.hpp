#pragma once
// True values, from MPFR.

#include <limits>

#include <mpfr.h>

#include "support/order.hpp"

namespace oracle {

class Real {
 public:
  /// Enough bits for any sum of products of doubles to be exact.
  explicit Real(double x = 0, mpfr_prec_t bits = 4400) {
    mpfr_init2(value_, bits);
    mpfr_set_d(value_, x, MPFR_RNDN);
  }
  ~Real() { mpfr_clear(value_); }
  Real(const Real&) = delete;
  Real& operator=(const Real&) = delete;

  mpfr_ptr get() { return value_; }

  template <class T>
  [[nodiscard]] T rounded() const {
    if (mpfr_nan_p(value_) != 0) return std::numeric_limits<T>::quiet_NaN();
    if constexpr (std::is_same_v<T, float>) return mpfr_get_flt(value_, MPFR_RNDN);
    return static_cast<T>(mpfr_get_d(value_, MPFR_RNDN));
  }

  /// |x - this| / unit, rounded up.
  [[nodiscard]] double distance_from(double x, double unit = 1) const {
    Real difference;
    mpfr_sub_d(difference.get(), value_, x, MPFR_RNDN);
    mpfr_div_d(difference.get(), difference.get(), unit, MPFR_RNDA);
    return std::abs(mpfr_get_d(difference.get(), MPFR_RNDA));
  }

  template <class T>
  void add(const Terms<T>& terms) {
    Real term(0, 106);
    for (std::size_t i = 0; i < terms.a.size(); ++i) {
      mpfr_set_d(term.get(), terms.a[i], MPFR_RNDN);
      if (!terms.b.empty()) mpfr_mul_d(term.get(), term.get(), terms.b[i], MPFR_RNDN);
      mpfr_add(value_, value_, term.get(), MPFR_RNDN);
    }
  }

 private:
  mpfr_t value_;
};

template <class T>
T exact_sum(const Terms<T>& terms) {
  Real sum;
  sum.add(terms);
  return sum.rounded<T>() + T{0};
}

/// The root of the true sum of squares, rounded once.
template <class T>
T exact_norm(const std::vector<T>& values) {
  Real squares(0, 9000);
  squares.add<T>({values, values});
  mpfr_sqrt(squares.get(), squares.get(), MPFR_RNDN);
  return squares.rounded<T>();
}

/// The bits that a mode must give. For naive, those of one thread.
template <class T>
T expected_sum(Mode mode, const Terms<T>& terms, Kernel kernel) {
  if (mode == Mode::naive) return left_to_right(terms);
  if (mode == Mode::exact) return exact_sum(terms);
  const T sum = ordered_sum(mode, terms, kernel);
  return std::isfinite(sum) ? sum : exact_sum(terms);
}

template <class T>
T expected_norm(Mode mode, const std::vector<T>& values) {
  using Format = std::numeric_limits<T>;
  if (mode == Mode::exact) return exact_norm(values);
  const T squares = ordered_sum<T>(mode, {values, values}, Kernel::sum);
  const bool is_safe =
      std::isfinite(squares) && squares >= std::ldexp(Format::min(), 2 * Format::digits - 2);
  return is_safe ? std::sqrt(squares) : exact_norm(values);
}

}  // namespace oracle
