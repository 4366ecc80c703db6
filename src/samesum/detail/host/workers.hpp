#pragma once
// The threads of a host execution space. The space's type is erased, so that each CPU engine is
// compiled once however many spaces call it.

#include <algorithm>
#include <atomic>
#include <exception>

#include "samesum/detail/environment.hpp"

namespace samesum::detail {

class Workers {
 public:
  /// The calling thread alone.
  Workers() = default;

  /// `space` must outlive this object.
  template <class Space>
  explicit Workers(const Space& space)
      : size_(space.concurrency()), space_(&space), launch_(launch_on<Space>) {}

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
    if (size_ == 1 && (launch_ == nullptr || !Kokkos::Profiling::profileLibraryLoaded()))
      return f(0);
    Failure failure;
    launch_(space_, label, size_,
            {&f, [](const void* work, int worker) { (*static_cast<const F*>(work))(worker); },
             &failure});
    if (failure.first) std::rethrow_exception(failure.first);
  }

 private:
  /// A worker may fail to allocate, and an exception must not leave a parallel region.
  struct Failure {
    std::atomic<bool> is_taken = false;
    std::exception_ptr first;
  };

  struct Task {
    const void* work;
    void (*call)(const void* work, int worker);
    Failure* failure;

    void operator()(int worker) const {
      try {
        const DefaultEnvironment environment;
        call(work, worker);
      } catch (...) {
        if (!failure->is_taken.exchange(true)) failure->first = std::current_exception();
      }
    }
  };

  template <class Space>
  static void launch_on(const void* erased, const char* label, int size, Task task) {
    const auto& space = *static_cast<const Space*>(erased);
    Kokkos::parallel_for(label, Kokkos::RangePolicy<Space>(space, 0, size), task);
    space.fence();
  }

  int size_ = 1;
  const void* space_ = nullptr;
  void (*launch_)(const void*, const char*, int, Task) = nullptr;
};

}  // namespace samesum::detail
