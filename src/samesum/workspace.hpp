#pragma once
// Memory that calls can share, so that each need not allocate. It carries no results between them.

#include <cstddef>
#include <map>
#include <memory>
#include <vector>

#include "samesum/core/arena.hpp"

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

struct WorkspaceBytes {
  std::size_t host = 0;
  std::size_t device = 0;
};

/// One call at a time may use a workspace. Destroy it before Kokkos::finalize.
class SAMESUM_EXPORT Workspace {
 public:
  Workspace();

  /// One that allocates nothing. A call that is given it computes and writes nothing, and reads
  /// only the shapes of its views. Afterwards `bytes` is the most that the call can need.
  static Workspace measuring();

  Blocking blocking;

  [[nodiscard]] WorkspaceBytes bytes() const;
  [[nodiscard]] bool is_measuring() const { return is_measuring_; }

  // The rest is for the engines.

  detail::Arena& on_host() { return host_; }
  /// Each call brings its own way to allocate, since the stream of an earlier one may have ended.
  detail::Arena& on_device(int device, const detail::Arena::Allocate& allocate);
  /// One workspace for each of so many threads that work apart.
  Workspace* for_workers(int count);

 private:
  bool is_measuring_ = false;
  detail::Arena host_;
  std::map<int, detail::Arena> devices_;
  std::vector<Workspace> workers_;
};

/// Frees the memory that calls without a workspace have left in the pool.
SAMESUM_EXPORT void release_pooled_workspaces();

namespace detail {

/// The caller's workspace, or else one from the pool, which is borrowed at its first use.
class SAMESUM_EXPORT WorkspaceLease {
 public:
  explicit WorkspaceLease(Workspace* callers) : workspace_(callers) {}
  ~WorkspaceLease() {
    if (borrowed_) give_back();
  }
  WorkspaceLease(const WorkspaceLease&) = delete;
  WorkspaceLease& operator=(const WorkspaceLease&) = delete;

  Workspace& operator*() {
    if (workspace_ == nullptr) borrow();
    return *workspace_;
  }

 private:
  void borrow();
  void give_back();

  Workspace* workspace_;
  std::unique_ptr<Workspace> borrowed_;
};

}  // namespace detail
}  // namespace samesum
