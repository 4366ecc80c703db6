#pragma once

#include <stdexcept>

namespace miniapp {

namespace status {
inline constexpr int done = 0;
inline constexpr int disagreement = 1;
inline constexpr int bad_input = 2;
inline constexpr int failure = 3;
inline constexpr int signal_base = 128;
}  // namespace status

/// Something the user gave is wrong. The message names the place and the cause.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace miniapp
