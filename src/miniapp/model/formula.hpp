#pragma once
// A typed formula, compiled for a machine with one running value, `top`, and a few slots.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace miniapp {

/// Stored problem digests hold these numbers, so a new operation goes at the end.
enum class Operation : std::uint8_t {
  // With an operand: top = top (op) operand, or the other way round if reversed.
  load,
  add,
  subtract,
  subtract_reversed,
  multiply,
  divide,
  divide_reversed,
  min,
  max,
  // On slots alone.
  save,
  fma,
  pow,
  // On top alone.
  square,
  negate,
  abs,
  sqrt,
  exp,
  log,
  sin,
  cos,
  tan,
  atan,
  tanh,
  log10,
  log2,
  asin,
  acos,
  sinh,
  cosh,
  erf,
};

/// A constant rounded to each precision separately, so that neither is rounded twice.
struct Constant {
  double f64 = 0;
  float f32 = 0;

  template <class T>
  [[nodiscard]] constexpr T as() const {
    if constexpr (sizeof(T) == sizeof(float)) {
      return f32;
    } else {
      return f64;
    }
  }
};

struct Instruction {
  static constexpr std::int8_t no_slot = -1;

  Operation operation;
  /// The operand's slot, or no_slot for the constant. fma is slot * other_slot + top, and pow is
  /// slot ^ top.
  std::int8_t slot = no_slot;
  std::int8_t other_slot = no_slot;
  Constant constant{};
};

/// At the start, x is in `top` and in slot 0.
struct Formula {
  static constexpr int slots = 16;

  std::string text;
  std::vector<Instruction> program;
};

struct Integral {
  Formula integrand;
  Constant from;
  Constant to;
  std::string interval;  // as typed
  std::optional<double> true_value;
};

}  // namespace miniapp
