#pragma once
// Memory that calls can share, so that each need not allocate. It carries no results between them.

#include <array>
#include <cstddef>
#include <memory>
#include <mutex>
#include <new>
#include <string>
#include <type_traits>
#include <vector>

#include "samesum/detail/portability.hpp"

namespace samesum {

/// GEMM's block sizes. They affect speed and memory, never the bits. The two depths are powers
/// of two with 64 <= slab_depth <= 2048 and slab_depth <= panel_depth.
struct Blocking {
  Index slab_depth = 128;    // terms for each run of the micro-kernel
  Index slab_rows = 192;     // rows of A packed at a time, to stay in L2
  Index panel_depth = 1024;  // terms packed, and sent between ranks, at a time
  Index panel_rows = 1024;
  Index panel_columns = 1024;
};

namespace detail {

enum class Use {
  sums,
  private_sums,
  packed_b,
  a_panel,
  b_panel,
  staging,
  cells,
  lines,
  limbs,
  count
};

}  // namespace detail

/// One call at a time may use a workspace. Destroy it before Kokkos::finalize.
class Workspace {
 public:
  Blocking blocking;

  /// Room for `count` uninitialised T, valid until the same use is reserved again.
  template <class T, class Memory = Kokkos::HostSpace>
  T* reserve(detail::Use use, Index count) {
    constexpr bool on_host = std::is_same_v<Memory, Kokkos::HostSpace>;
    Buffer& buffer = (on_host ? host_ : device_)[static_cast<std::size_t>(use)];
    const std::size_t bytes = static_cast<std::size_t>(count) * sizeof(T);
    if (bytes > buffer.bytes) {
      buffer = {};
      if constexpr (on_host) {
        // Workers allocate too, which Kokkos does not allow inside a kernel.
        buffer.data = {::operator new(bytes, alignment),
                       [](void* p) { ::operator delete(p, alignment); }};
      } else {
        const auto view = std::make_shared<Kokkos::View<char*, Memory>>(
            Kokkos::view_alloc(Kokkos::WithoutInitializing, std::string("samesum::workspace")),
            bytes);
        buffer.data = std::shared_ptr<void>(view, view->data());
      }
      buffer.bytes = bytes;
    }
    return static_cast<T*>(buffer.data.get());
  }

 private:
  static constexpr std::align_val_t alignment{64};

  struct Buffer {
    std::shared_ptr<void> data;
    std::size_t bytes = 0;
  };
  using Buffers = std::array<Buffer, static_cast<std::size_t>(detail::Use::count)>;

  Buffers host_;
  Buffers device_;
};

namespace detail {

/// The caller's workspace, or else one from a pool that lasts until Kokkos::finalize.
class WorkspaceLease {
 public:
  explicit WorkspaceLease(Workspace* callers = nullptr) : workspace_(callers) {
    if (callers != nullptr) return;
    const std::lock_guard lock(pool().mutex);
    auto& idle = pool().idle;
    if (idle.empty()) idle.push_back(std::make_unique<Workspace>());
    borrowed_ = std::move(idle.back());
    idle.pop_back();
    workspace_ = borrowed_.get();
  }
  ~WorkspaceLease() {
    if (!borrowed_) return;
    const std::lock_guard lock(pool().mutex);
    pool().idle.push_back(std::move(borrowed_));
  }
  WorkspaceLease(const WorkspaceLease&) = delete;
  WorkspaceLease& operator=(const WorkspaceLease&) = delete;

  Workspace& operator*() const { return *workspace_; }

 private:
  struct Pool {
    std::mutex mutex;
    std::vector<std::unique_ptr<Workspace>> idle;
  };

  // Never destroyed, since Kokkos may be finalised after static objects are.
  static Pool& pool() {
    static Pool* const instance = [] {
      Kokkos::push_finalize_hook([] { pool().idle.clear(); });
      return new Pool;
    }();
    return *instance;
  }

  Workspace* workspace_;
  std::unique_ptr<Workspace> borrowed_;
};

}  // namespace detail
}  // namespace samesum
