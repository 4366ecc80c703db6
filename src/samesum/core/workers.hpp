#pragma once
// The threads that a call may use on a CPU. Whose they are is hidden, so the engines are compiled
// once for any execution space, and need no Kokkos.

#include <algorithm>

#include "samesum/core/compiler.hpp"
#include "samesum/core/function_ref.hpp"

namespace samesum::detail {

class Workers {
 public:
  using Task = FunctionRef<void(int worker)>;
  /// Calls the task for each worker below `size`, in parallel, and waits. The task throws nothing.
  using Launch = void (*)(const void* space, const char* label, int size, Task task);

  /// The calling thread alone.
  Workers() = default;

  /// `space` must outlive this object. A profiler sees the work of one worker only if it is
  /// launched too.
  Workers(int size, Launch launch, const void* space, bool is_profiled)
      : size_(size), is_profiled_(is_profiled), launch_(launch), space_(space) {}

  [[nodiscard]] int size() const { return size_; }

  /// As many of these workers as get at least `least_each` of `work`.
  [[nodiscard]] Workers for_work(Index work, Index least_each) const {
    Workers fewer = *this;
    if (size_ > 1) fewer.size_ = static_cast<int>(std::clamp<Index>(work / least_each, 1, size_));
    return fewer;
  }

  /// Calls f(worker) for each worker, and waits. The caller is in the default environment.
  template <class F>
  void run(const char* label, const F& f) const {
    if (size_ == 1 && !is_profiled_) return f(0);
    run_in_parallel(label, f);
  }

 private:
  SAMESUM_EXPORT void run_in_parallel(const char* label, Task task) const;

  int size_ = 1;
  bool is_profiled_ = false;
  Launch launch_ = nullptr;
  const void* space_ = nullptr;
};

}  // namespace samesum::detail
