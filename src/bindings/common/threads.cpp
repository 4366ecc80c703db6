#include "bindings/common/threads.hpp"

#include <atomic>
#include <chrono>
#include <csignal>
#include <cstdlib>
#include <deque>
#include <memory>
#include <vector>

#include <pthread.h>
#include <sched.h>
#include <unistd.h>

// These are null in a program that has no OpenMP.
extern "C" {
[[gnu::weak]] SAMESUM_EXPORT int omp_in_parallel();
[[gnu::weak]] SAMESUM_EXPORT int omp_get_num_places();
[[gnu::weak]] SAMESUM_EXPORT int omp_get_place_num_procs(int place);
[[gnu::weak]] SAMESUM_EXPORT void omp_get_place_proc_ids(int place, int* cpus);
}

namespace samesum::bindings {
namespace {

using Task = detail::Workers::Task;

/// The number that a variable starts with, as in "4,2" or "8(x3)", or zero.
int leading_number(const char* variable) {
  const char* const text = std::getenv(variable);
  if (text == nullptr) return 0;
  return static_cast<int>(std::clamp<long>(std::strtol(text, nullptr, 10), 0, CPU_SETSIZE));
}

/// An OpenMP that binds its threads has left the first one a single place, so its places count too.
cpu_set_t cpus_of_this_process() {
  cpu_set_t cpus{};
  sched_getaffinity(getpid(), sizeof(cpus), &cpus);
  const int places = omp_get_num_places != nullptr ? omp_get_num_places() : 0;
  for (int place = 0; place < places; ++place) {
    std::vector<int> numbers(static_cast<std::size_t>(omp_get_place_num_procs(place)));
    omp_get_place_proc_ids(place, numbers.data());
    for (const int number : numbers) CPU_SET(number, &cpus);
  }
  return cpus;
}

/// Launchers do not say which ranks share these CPUs, so all on the node are taken to.
int default_threads(const cpu_set_t& cpus) {
  if (const int asked = leading_number("OMP_NUM_THREADS")) return asked;
  int ranks = 1;
  for (const char* variable : {"OMPI_COMM_WORLD_LOCAL_SIZE", "MPI_LOCALNRANKS", "PALS_LOCAL_SIZE",
                               "MV2_COMM_WORLD_LOCAL_SIZE", "SLURM_STEP_TASKS_PER_NODE"})
    ranks = std::max(ranks, leading_number(variable));
  return std::max(CPU_COUNT(&cpus) / ranks, 1);
}

/// Spins for about as long as it takes to wake a sleeping thread many times over, and says whether
/// the condition came true.
template <class Condition>
bool spin_until(const Condition& holds) {
  using Clock = std::chrono::steady_clock;
  const auto end = Clock::now() + std::chrono::microseconds(200);
  do {
    for (int i = 0; i < 32; ++i) {
      if (holds()) return true;
#ifdef __x86_64__
      __builtin_ia32_pause();
#endif
    }
  } while (Clock::now() < end);
  return false;
}

/// A thread that is offered the same worker of every launch, and so finds its data in its cache.
class alignas(128) Helper {
 public:
  /// Where the system has no thread to give, every offer is simply taken back.
  Helper(int worker, const cpu_set_t& cpus) : worker_(worker) {
    sigset_t all;
    sigset_t callers;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &callers);  // The program's signals are for its own threads.
    pthread_t thread{};
    if (pthread_create(&thread, nullptr, serve, this) == 0) {
      pthread_setaffinity_np(thread, sizeof(cpus), &cpus);
      pthread_detach(thread);
    }
    pthread_sigmask(SIG_SETMASK, &callers, nullptr);
  }

  void offer(const Task& task) {
    task_ = &task;
    state_ = offered;
    state_.notify_one();
  }

  /// Runs the task here if the thread has not started it, so no call waits for one to wake.
  void take_back() {
    if (accept(idle)) (*task_)(worker_);
  }

  void wait() const {
    if (spin_until([&] { return state_ == idle; })) return;
    while (state_ != idle) sched_yield();
  }

 private:
  enum State : int { idle, offered, running };

  bool accept(State next) {
    int expected = offered;
    return state_ == offered && state_.compare_exchange_strong(expected, next);
  }

  [[noreturn]] static void* serve(void* erased) {
    Helper& self = *static_cast<Helper*>(erased);
    for (;;) {
      if (!spin_until([&] { return self.state_ == offered; })) self.state_.wait(idle);
      if (!self.accept(running)) continue;
      (*self.task_)(self.worker_);
      self.state_ = idle;
    }
  }

  std::atomic<int> state_ = idle;
  const Task* task_ = nullptr;
  int worker_;
};

class Pool {
 public:
  [[nodiscard]] int usual_size() const { return usual_size_; }

  /// A launch that finds another under way runs on its own thread alone, since the program has
  /// threads of its own at work.
  void launch(int size, Task task) {
    const InFlight in_flight(launches_);
    if (!in_flight.is_first) {
      for (int worker = 0; worker < size; ++worker) task(worker);
      return;
    }
    while (std::ssize(helpers_) < size - 1)
      helpers_.emplace_back(static_cast<int>(helpers_.size()) + 1, cpus_);
    const auto first = helpers_.begin();
    const auto last = first + size - 1;
    std::for_each(first, last, [&](Helper& helper) { helper.offer(task); });
    task(0);
    std::for_each(first, last, [](Helper& helper) { helper.take_back(); });
    std::for_each(first, last, [](const Helper& helper) { helper.wait(); });
  }

 private:
  struct InFlight {
    explicit InFlight(std::atomic<int>& all) : count(all), is_first(count++ == 0) {}
    ~InFlight() { --count; }
    std::atomic<int>& count;
    bool is_first;
  };

  cpu_set_t cpus_ = cpus_of_this_process();
  int usual_size_ = default_threads(cpus_);
  std::deque<Helper> helpers_;
  std::atomic<int> launches_ = 0;
};

// A pool is never destroyed. A forked child has none of its threads, and starts another.
std::atomic<Pool*> current_pool = nullptr;
std::atomic<int> chosen_size = 0;

[[gnu::constructor]] void forget_the_pool_after_fork() {
  pthread_atfork(nullptr, nullptr, [] { current_pool = nullptr; });
}

Pool& pool() {
  Pool* known = current_pool;
  if (known != nullptr) return *known;
  auto made = std::make_unique<Pool>();
  return current_pool.compare_exchange_strong(known, made.get()) ? *made.release() : *known;
}

}  // namespace

detail::Workers own_workers() {
  if (omp_in_parallel != nullptr && omp_in_parallel() != 0) return {};
  const int chosen = chosen_size;
  const auto launch = [](const void*, const char*, int size, Task task) {
    pool().launch(size, task);
  };
  return {chosen > 0 ? chosen : pool().usual_size(), launch, nullptr, false};
}

void set_threads(int count) { chosen_size = std::min(count, CPU_SETSIZE); }

}  // namespace samesum::bindings
