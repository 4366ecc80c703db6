#pragma once
// What the user sees while a run goes on: plain lines in a log, and on a terminal also a line
// that shows the present step and how long it has taken.

#include <chrono>
#include <condition_variable>
#include <cstdio>
#include <mutex>
#include <set>
#include <string>
#include <thread>

namespace miniapp::report {

class Console {
 public:
  /// With no stream, as on ranks other than 0, it prints nothing.
  explicit Console(std::FILE* stream);
  ~Console();
  Console(const Console&) = delete;
  Console& operator=(const Console&) = delete;

  void print(const std::string& text);
  /// Prints a remark, unless it has been made before.
  void note(const std::string& text);
  void working_on(std::string step);

 private:
  void tick();
  void erase_progress();

  std::FILE* stream_;
  std::set<std::string> notes_;
  std::mutex mutex_;
  std::condition_variable closing_;
  bool is_closing_ = false;
  bool shows_progress_ = false;
  std::string step_;
  std::chrono::steady_clock::time_point last_printed_ = std::chrono::steady_clock::now();
  std::thread ticker_;
};

}  // namespace miniapp::report
