#pragma once
// What a call from any language has besides its operands.

#include <cstdio>
#include <cstdlib>
#include <optional>
#include <string_view>

#include "bindings/common/threads.hpp"
#include "samesum/driver/driver.hpp"

namespace samesum::bindings {

/// A driver, with an engine on the library's own threads.
template <Real T>
class OwnDriver {
 public:
  OwnDriver(const char* function, Mode mode)
      : engine_(detail::host_engine<T>(own_workers())), driver_{function, *engine_, mode} {}

  const detail::Driver<T>* operator->() const { return &driver_; }

 private:
  std::unique_ptr<detail::Engine<T>> engine_;
  detail::Driver<T> driver_;
};

struct SAMESUM_EXPORT Call {
  const char* function;
  const detail::Peers& peers = detail::alone;
  Mode mode = Mode::exact;

  /// By its number in samesum.h.
  [[nodiscard]] Call in_mode(int number) const;
  [[nodiscard]] Call in_mode(std::string_view name) const;

  /// Throws std::invalid_argument. The complaint takes the place of this peer's part in the next
  /// exchange, so the others throw too.
  [[noreturn]] void refuse(const std::string& complaint) const;
  void require(bool holds, const char* complaint) const {
    if (!holds) refuse(complaint);
  }

  [[nodiscard]] bool has_communicator() const { return &peers != &detail::alone; }

  template <Real T>
  [[nodiscard]] OwnDriver<T> driver() const {
    return {function, mode};
  }
};

using CallBody = detail::FunctionRef<void(const Call&)>;

/// Runs a call among the ranks of a communicator, given by its Fortran handle, or else alone. The
/// first communicator loads libsamesum_mpi, so a program that passes none needs no MPI.
SAMESUM_EXPORT void call_among(const char* function, std::optional<int> communicator,
                               CallBody body);

/// libsamesum_mpi's side of that.
extern "C" SAMESUM_EXPORT void samesum_call_among_ranks(const char* function, int communicator,
                                                        const CallBody* body);

/// For a caller that has no way to take an error.
template <class F>
auto or_exit(const F& f) noexcept {
  try {
    return f();
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    std::exit(EXIT_FAILURE);
  }
}

}  // namespace samesum::bindings
