#pragma once
// Ends the process at once on SIGTERM, SIGUSR1, SIGINT or SIGHUP, with status 128 + the signal.
// It waits only for a case that is being written, so that its work is not lost.

#include <string>

namespace miniapp {

void stop_on_signals();

/// What to print when stopped.
void set_last_words(const std::string& message);

/// Holds a stop back for as long as it lives.
class StopLater {
 public:
  StopLater();
  ~StopLater();
  StopLater(const StopLater&) = delete;
  StopLater& operator=(const StopLater&) = delete;
};

}  // namespace miniapp
