#include "miniapp/run/stop.hpp"

#include <atomic>
#include <csignal>

#include <unistd.h>

#include "miniapp/model/errors.hpp"

namespace miniapp {
namespace {

// A handler may run on any thread. Whichever of it and StopLater comes second sees the other.
std::atomic<int> received = 0;
std::atomic<int> holds = 0;
std::atomic<bool> is_stopping = false;
std::atomic<bool> lingers = false;
char last_words[4096];
std::size_t last_words_length = 0;

void stop_unless_held() {
  if (received == 0 || holds > 0 || is_stopping.exchange(true)) return;
  [[maybe_unused]] const ssize_t written = write(STDERR_FILENO, last_words, last_words_length);
  if (lingers) sleep(1);
  _exit(status::signal_base + received);
}

void on_signal(int signal) {
  int none = 0;
  received.compare_exchange_strong(none, signal);
  stop_unless_held();
}

}  // namespace

void stop_on_signals() {
  for (const int signal : {SIGTERM, SIGUSR1, SIGINT, SIGHUP}) {
    // Under nohup, and in a shell's background, some are ignored on purpose.
    if (std::signal(signal, on_signal) == SIG_IGN) std::signal(signal, SIG_IGN);
  }
  std::signal(SIGXFSZ, SIG_IGN);  // The write then fails, and is reported.
}

void set_last_words(const std::string& message) {
  const StopLater hold;
  last_words_length = message.copy(last_words, sizeof(last_words));
}

void linger_when_stopped() { lingers = true; }

StopLater::StopLater() {
  ++holds;
  while (is_stopping) pause();  // Another thread is ending the process; no write may start.
}

StopLater::~StopLater() {
  --holds;
  stop_unless_held();
}

}  // namespace miniapp
