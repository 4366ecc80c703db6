#include "miniapp/h5/isolated.hpp"

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <system_error>

#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "miniapp/model/errors.hpp"

namespace miniapp::h5 {
namespace {

// The child sends a line with one of these and the length of its text, and then the text.
constexpr char succeeded = 'S';
constexpr char refused = 'R';

bool is_child = false;

std::string cannot_read(const std::string& label, const std::string& cause) {
  return label + ": cannot read it: " + cause;
}

/// MPI's handlers and the C library would print their own accounts of a crash.
void prepare_to_die_quietly() {
  for (const int signal : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGPROF})
    std::signal(signal, SIG_DFL);
  const rlimit no_core{0, 0};
  setrlimit(RLIMIT_CORE, &no_core);
  [[maybe_unused]] const std::FILE* const errors = std::freopen("/dev/null", "w", stderr);
}

[[noreturn]] void run_child(const std::string& label, const std::function<std::string()>& read,
                            int pipe) {
  is_child = true;
  prepare_to_die_quietly();
  note_progress();
  char outcome = refused;
  std::string text;
  try {
    text = read();
    outcome = succeeded;
  } catch (const InputError& error) {
    text = error.what();
  } catch (const std::exception& error) {
    text = cannot_read(label, error.what());
  }
  note_progress();
  if (std::FILE* const out = fdopen(pipe, "w")) {
    std::fprintf(out, "%c%zu\n", outcome, text.size());
    std::fwrite(text.data(), 1, text.size(), out);
    std::fclose(out);
  }
  _exit(0);
}

std::string read_to_end(int pipe) {
  std::string bytes;
  char buffer[1 << 16];
  for (ssize_t count = 0; (count = ::read(pipe, buffer, sizeof(buffer))) > 0;)
    bytes.append(buffer, static_cast<std::size_t>(count));
  return bytes;
}

}  // namespace

void note_progress() {
  constexpr itimerval patience{{0, 0}, {3, 0}};
  if (is_child) setitimer(ITIMER_PROF, &patience, nullptr);
}

std::string isolated(const std::string& label, const std::function<std::string()>& read) {
  int ends[2];
  const pid_t child = pipe(ends) == 0 ? fork() : -1;
  if (child < 0)
    throw std::system_error(errno, std::generic_category(),
                            "cannot start a process to read " + label);
  close(ends[child == 0 ? 0 : 1]);
  if (child == 0) run_child(label, read, ends[1]);
  std::string text = read_to_end(ends[0]);
  close(ends[0]);
  waitpid(child, nullptr, 0);

  const std::string head = text.substr(0, text.find('\n'));
  text.erase(0, head.size() + 1);
  if (head == succeeded + std::to_string(text.size())) return text;
  if (head == refused + std::to_string(text.size())) throw InputError(text);
  throw InputError(cannot_read(label, "it is damaged, in a way that HDF5 does not survive"));
}

}  // namespace miniapp::h5
