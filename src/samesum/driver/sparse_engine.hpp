#pragma once
// The contract between the driver and an engine for sparse matvec and scatter-add. The driver
// checks arguments, sorts and packs a matrix on the host, and talks to other ranks. An engine only
// adds, where its data is. It may return before its work is done, unless a result reaches the host.

#include <cstddef>
#include <memory>

#include "samesum/core/sparse.hpp"
#include "samesum/core/workers.hpp"
#include "samesum/cpu.hpp"
#include "samesum/modes.hpp"
#include "samesum/workspace.hpp"

namespace samesum::detail {

template <Real T>
struct SlicedRows;

template <Real T>
class SAMESUM_EXPORT SparseEngine {
 public:
  static constexpr int on_host = -1;

  SparseEngine(const Workers& workers, Workspace* callers)
      : workers_(workers), workspace_(callers) {}
  virtual ~SparseEngine() = default;
  SparseEngine(const SparseEngine&) = delete;
  SparseEngine& operator=(const SparseEngine&) = delete;

  /// The threads for work on the host.
  [[nodiscard]] const Workers& workers() const { return workers_; }
  Workspace& workspace() { return *workspace_; }
  virtual Arena& arena() = 0;
  /// The number of the device that holds the data, or `on_host`.
  [[nodiscard]] virtual int place() const = 0;

  /// Memory that holds these bytes of the host's where the engine can read them.
  virtual std::shared_ptr<const void> adopt(std::shared_ptr<const void> on_the_host,
                                            Index bytes) = 0;
  virtual void upload(const void* from_host, void* to, Index bytes) = 0;
  virtual void download(const void* from, void* to_host, Index bytes) = 0;
  virtual void finish() = 0;

  /// Writes every row of `a` in the order of docs/order.md, and returns how many fell back. With a
  /// measuring workspace, it only takes the most memory that it can need.
  virtual Index multiply(Mode mode, const SlicedRows<T>& a, Strided<const T> x,
                         const Output<T>& out) = 0;
  /// Sets to[i] = from[index[i]].
  virtual void gather(Strided<const T> from, const std::int32_t* index, Index count, T* to) = 0;
  /// Updates each output as if its sum were zero.
  virtual void write_zeros(const Output<T>& out) = 0;

  /// Returns the number of terms. If some index is not an output's, it writes nothing and returns
  /// the number of the first such term instead.
  virtual Index scatter_add(const Scatter<T>& scatter) = 0;

 private:
  Workers workers_;
  WorkspaceLease workspace_;
};

/// host/sparse_engine.cpp defines one for each target that the build compiles.
template <Real T, CpuTarget Target>
std::unique_ptr<SparseEngine<T>> sparse_engine_of(const Workers& workers, Workspace* workspace);

/// The engine for `cpu_target`.
template <Real T>
SAMESUM_EXPORT std::unique_ptr<SparseEngine<T>> host_sparse_engine(const Workers& workers,
                                                                   Workspace* workspace = nullptr);

}  // namespace samesum::detail
