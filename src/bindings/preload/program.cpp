// Dealings with the program that the library is loaded into: its settings and its error handlers.

#include <cctype>
#include <cerrno>
#include <map>
#include <mutex>

#include <dlfcn.h>
#include <pthread.h>

#include "bindings/preload/routines.hpp"

namespace samesum::bindings::preload {
namespace {

std::string_view setting(const char* variable, std::string_view usual) {
  const char* const text = std::getenv(variable);
  return text == nullptr || *text == '\0' ? usual : text;
}

/// How often each routine was called.
class Trace {
 public:
  /// Null without SAMESUM_TRACE. It is never destroyed, since other threads may outlive `main`.
  static Trace* of_this_process() {
    static Trace* const trace = setting("SAMESUM_TRACE", "0") == "0" ? nullptr : new Trace;
    return trace;
  }

  void count(std::string_view routine) {
    const std::lock_guard lock(mutex_);
    ++calls_[routine];
  }

  void print() {
    const std::lock_guard lock(mutex_);
    std::string list;
    for (const auto& [routine, calls] : calls_)
      list += (list.empty() ? "" : ", ") + std::to_string(calls) + " " + std::string(routine);
    std::fprintf(stderr, "samesum: %s called %s\n", program_invocation_short_name,
                 list.empty() ? "nothing that is preloaded" : list.c_str());
  }

 private:
  Trace() {
    pthread_atfork(nullptr, nullptr, [] { new (of_this_process()) Trace(Afresh{}); });
  }
  struct Afresh {};
  /// A forked child counts its own calls, and must not inherit a held mutex.
  explicit Trace(Afresh) {}

  std::mutex mutex_;
  std::map<std::string_view, Index> calls_;
};

[[gnu::destructor]] void print_the_trace() {
  if (Trace* const trace = Trace::of_this_process()) trace->print();
}

template <class T>
T* in_the_program(const char* symbol) {
  return reinterpret_cast<T*>(dlsym(RTLD_DEFAULT, symbol));
}

void report_illegal(const std::string& routine, int place) {
  if (routine.starts_with("cblas_")) {
    // While this flag is set, the reference handler renumbers the arguments.
    if (int* const is_row_major = in_the_program<int>("RowMajorStrg")) *is_row_major = 0;
    if (auto* const handler =
            in_the_program<void(int, const char*, const char*, ...)>("cblas_xerbla"))
      return handler(place, routine.c_str(), "");
  } else {
    --place;  // Fortran's list has no layout.
    std::string name;
    for (const char c : routine) name += c == '_' ? ' ' : static_cast<char>(std::toupper(c));
    if (auto* const handler = in_the_program<void(const char*, const int*, std::size_t)>("xerbla_"))
      return handler(name.c_str(), &place, name.size());
  }
  // The reference handlers end the program too.
  Call{routine.c_str()}.refuse("parameter number " + std::to_string(place) +
                               " had an illegal value");
}

}  // namespace

Call Routine::call() const {
  static const Mode mode = Call{"SAMESUM_MODE"}.in_mode(setting("SAMESUM_MODE", "exact")).mode;
  if (Trace* const trace = Trace::of_this_process()) trace->count(name);
  return {name, detail::alone, mode};
}

bool Routine::accepts(std::initializer_list<std::pair<int, bool>> checks) const {
  const auto* const illegal =
      std::find_if(checks.begin(), checks.end(), [](const auto& check) { return !check.second; });
  if (illegal != checks.end()) report_illegal(name, illegal->first);
  return illegal == checks.end();
}

}  // namespace samesum::bindings::preload
