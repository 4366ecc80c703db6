#pragma once
// Ends the process at once on SIGTERM, SIGUSR1, SIGINT or SIGHUP, with status 128 + the signal.
// It waits only for a case that is being written, so that its work is not lost.

#include <string>

namespace miniapp {

void stop_on_signals();

/// What to print when stopped.
void set_last_words(const std::string& message);

/// Makes this rank wait a second before it ends. MPICH kills all ranks when the first one ends, and
/// rank 0 may have yet to finish a case's record, or to print its last words.
void linger_when_stopped();

/// Holds a stop back for as long as it lives.
class StopLater {
 public:
  StopLater();
  ~StopLater();
  StopLater(const StopLater&) = delete;
  StopLater& operator=(const StopLater&) = delete;
};

}  // namespace miniapp
