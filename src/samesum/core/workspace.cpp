#include "samesum/workspace.hpp"

#include <mutex>
#include <new>

#include <pthread.h>

namespace samesum {
namespace {

std::shared_ptr<void> allocate_on_host(std::size_t bytes) {
  static constexpr std::align_val_t cache_line{64};
  return {::operator new(bytes, cache_line), [](void* p) { ::operator delete(p, cache_line); }};
}

struct Pool {
  std::mutex mutex;
  std::vector<std::unique_ptr<Workspace>> idle;
};

// Never destroyed, since Kokkos may be finalised after static objects are.
Pool& pool() {
  static Pool* const instance = new Pool;
  return *instance;
}

// A forked child would wait for ever on a mutex that another thread of its parent held.
[[gnu::constructor]] void hold_the_pool_during_fork() {
  const auto unlock = [] { pool().mutex.unlock(); };
  pthread_atfork([] { pool().mutex.lock(); }, unlock, unlock);
}

}  // namespace

std::size_t detail::Arena::bytes() const {
  std::size_t total = 0;
  for (const Buffer& buffer : buffers_) total += buffer.bytes;
  return total;
}

void detail::Arena::grow(std::size_t bytes) {
  if (taken_ == buffers_.size()) buffers_.emplace_back();
  Buffer& buffer = buffers_[taken_];
  buffer = {};  // The old memory goes first, and a failure leaves none.
  if (allocate_ && bytes > 0) buffer.data = allocate_(bytes);
  buffer.bytes = bytes;
}

Workspace::Workspace() : host_(allocate_on_host) {}

Workspace Workspace::measuring() {
  Workspace workspace;
  workspace.is_measuring_ = true;
  workspace.host_ = detail::Arena();
  return workspace;
}

WorkspaceBytes Workspace::bytes() const {
  WorkspaceBytes total{host_.bytes(), 0};
  for (const Workspace& worker : workers_) total.host += worker.bytes().host;
  for (const auto& [device, arena] : devices_) total.device += arena.bytes();
  return total;
}

detail::Arena& Workspace::on_device(int device, const detail::Arena::Allocate& allocate) {
  detail::Arena& arena = devices_[device];
  if (!is_measuring_) arena.allocate_with(allocate);
  return arena;
}

Workspace* Workspace::for_workers(int count) {
  while (std::ssize(workers_) < count)
    workers_.push_back(is_measuring_ ? measuring() : Workspace());
  for (Workspace& worker : workers_) worker.blocking = blocking;
  return workers_.data();
}

void release_pooled_workspaces() {
  const std::lock_guard lock(pool().mutex);
  pool().idle.clear();
}

void detail::WorkspaceLease::borrow() {
  const std::lock_guard lock(pool().mutex);
  auto& idle = pool().idle;
  if (idle.empty()) idle.push_back(std::make_unique<Workspace>());
  borrowed_ = std::move(idle.back());
  idle.pop_back();
  workspace_ = borrowed_.get();
}

void detail::WorkspaceLease::give_back() {
  const std::lock_guard lock(pool().mutex);
  pool().idle.push_back(std::move(borrowed_));
}

}  // namespace samesum
