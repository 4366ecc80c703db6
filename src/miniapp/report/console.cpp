#include "miniapp/report/console.hpp"

#include <cstdlib>
#include <filesystem>

#include <fmt/format.h>
#include <unistd.h>

namespace miniapp::report {
namespace {

/// Open MPI gives every rank a terminal for its output, even when its own goes to a file. It is
/// known by the pipe that it gives for errors, and then the launcher's output is what counts.
bool is_terminal(std::FILE* stream) {
  if (isatty(fileno(stream)) == 0) return false;
  if (isatty(STDERR_FILENO) != 0 || std::getenv("OMPI_COMM_WORLD_RANK") == nullptr) return true;
  const auto launcher_has_terminal = [](int descriptor) {
    std::error_code ignored;
    const std::string target = std::filesystem::read_symlink(
        fmt::format("/proc/{}/fd/{}", getppid(), descriptor), ignored);
    return target.starts_with("/dev/pts/") || target.starts_with("/dev/tty");
  };
  return launcher_has_terminal(STDOUT_FILENO) && launcher_has_terminal(STDERR_FILENO);
}

}  // namespace

Console::Console(std::FILE* stream) : stream_(stream) {
  if (stream != nullptr && is_terminal(stream)) ticker_ = std::thread([this] { tick(); });
}

Console::~Console() {
  if (!ticker_.joinable()) return;
  {
    const std::lock_guard lock(mutex_);
    is_closing_ = true;
    erase_progress();
  }
  closing_.notify_one();
  ticker_.join();
}

void Console::print(const std::string& text) {
  if (stream_ == nullptr) return;
  const std::lock_guard lock(mutex_);
  erase_progress();
  std::fputs(text.c_str(), stream_);
  std::fflush(stream_);
  last_printed_ = std::chrono::steady_clock::now();
}

void Console::note(const std::string& text) {
  if (notes_.insert(text).second) print("Note: " + text + ".\n");
}

void Console::working_on(std::string step) {
  const std::lock_guard lock(mutex_);
  step_ = std::move(step);
}

void Console::erase_progress() {
  if (!shows_progress_) return;
  std::fputs("\r\033[K", stream_);
  std::fflush(stream_);
  shows_progress_ = false;
}

void Console::tick() {
  using namespace std::chrono_literals;
  std::unique_lock lock(mutex_);
  while (!closing_.wait_for(lock, 500ms, [this] { return is_closing_; })) {
    const auto waited = (std::chrono::steady_clock::now() - last_printed_) / 1s;
    if (step_.empty() || waited < 1) continue;
    // Short enough not to wrap, which would leave lines behind.
    std::fputs(fmt::format("\r\033[K{:.68} ({} s)", step_, waited).c_str(), stream_);
    std::fflush(stream_);
    shows_progress_ = true;
  }
}

}  // namespace miniapp::report
