#pragma once
// The contract between the driver and an engine. The driver checks arguments, talks to other ranks,
// picks a method, and decides what must be summed again. An engine only adds, where its data is.
//
// Every engine promises that:
// - in a reproducible mode, its sums are those of docs/order.md, whatever its threads and blocks;
// - a result that reaches the host is complete when the function returns, and `finish` waits for
//   the rest;
// - it takes all large buffers from `arena`, inside the caller's Scope unless it opens its own;
// - with a measuring workspace, a product's functions take the most that they can need, and return
//   without reading or writing a value.
// The driver promises valid shapes, at least one term in each output of a product, and the default
// floating-point environment on the calling thread.

#include <limits>
#include <memory>

#include "samesum/core/function_ref.hpp"
#include "samesum/core/matrices.hpp"
#include "samesum/core/terms.hpp"
#include "samesum/core/workers.hpp"
#include "samesum/cpu.hpp"
#include "samesum/driver/residue_method.hpp"
#include "samesum/modes.hpp"
#include "samesum/workspace.hpp"

namespace samesum::accumulators {
class LongAccumulator;
template <class V>
struct SelfChecking;
template <class V>
struct SelfCheckingFloats;
}  // namespace samesum::accumulators

namespace samesum::detail {

template <Real T>
class Node;
template <class Acc>
class Forest;

template <Real T>
using SelfCheckingOf =
    std::conditional_t<std::is_same_v<T, float>, accumulators::SelfCheckingFloats<double>,
                       accumulators::SelfChecking<double>>;

/// The most that an engine takes of a GEMM at once.
struct GemmLimits {
  Index items;
  Index rows;
  Index columns;
  /// From so many rows and columns on, a sample of a block costs little beside the block.
  Index side_worth_a_sample = std::numeric_limits<Index>::max();
};

template <Real T>
class SAMESUM_EXPORT Engine {
 public:
  /// Takes a run of a batch's items, and returns how many outputs fell back.
  using TakeItems = FunctionRef<Index(Engine&, const MatrixProduct<T>&)>;
  /// Writes the outputs that a part of a product left, and returns how many fell back.
  using Repair = FunctionRef<Index(Engine&, const MatrixProduct<T>&, Cells)>;

  /// The accumulator for a line.
  using TotalOf = FunctionRef<accumulators::LongAccumulator&(Index line)>;

  explicit Engine(Workspace* callers) : workspace_(callers) {}
  virtual ~Engine() = default;
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;

  // Memory.

  Workspace& workspace() { return *workspace_; }
  virtual Arena& arena() = 0;
  [[nodiscard]] virtual bool is_on_host() const = 0;
  virtual void upload(const T* from_host, T* to, Index count) = 0;
  virtual void download(const T* from, T* to_host, Index count) = 0;
  /// Between single matrices of the same shape and any strides.
  virtual void copy(const Matrices<const T>& from, const Matrices<T>& to) = 0;
  /// Updates each output with the finished sum in the same place.
  virtual void write_sums(const Matrices<const T>& sums, const Output<T>& out) = 0;
  virtual void finish() = 0;

  // Reductions, over a range of the terms.

  /// Appends the range's chunks to the forest. If they end the whole sum, empty ones may follow.
  virtual void sum_chunks(Mode mode, const Terms<T>& terms, Range range, bool ends_the_sum,
                          Forest<Node<T>>& forest) = 0;
  virtual T sum_naively(const Terms<T>& terms, Range range) = 0;
  /// A sum of more than 256 terms may give up once it has a residue, and return `unknown`.
  virtual SelfCheckingOf<T> sum_self_checking(const Terms<T>& terms, Range range) = 0;
  virtual void add_exactly(const Terms<T>& terms, Range range,
                           accumulators::LongAccumulator& total) = 0;
  /// The same for each of `lines` consecutive runs of `length` terms.
  virtual void add_lines_exactly(const Terms<T>& terms, Index lines, Index length,
                                 TotalOf total) = 0;
  /// Writes the first factors to `a`, and any second ones to `b`.
  virtual void copy_terms(const Terms<T>& terms, Range range, T* a, T* b) = 0;
  /// How many to copy at a time, for a matvec on the copy.
  [[nodiscard]] virtual Index terms_worth_staging() const = 0;

  // Matvec.

  /// Adds up `take` over runs of the batch, each with the engine that should do it. Runs may be
  /// taken at the same time.
  virtual Index share_matvecs(const MatrixProduct<T>& batch, TakeItems take) = 0;
  /// Whether the rows are so few and long that `sum_rows` is quicker than `multiply_rows`.
  [[nodiscard]] virtual bool prefers_split_rows(const Matrices<const T>& a) const = 0;
  /// Writes each output that it can accept, hands the others to `repair`, and adds up its counts.
  virtual Index multiply_rows(Mode mode, const MatrixProduct<T>& items, Repair repair) = 0;
  /// The unrounded sum of each row of one matrix.
  virtual void sum_rows(Mode mode, const Matrices<const T>& a, const Matrices<const T>& x,
                        Node<T>* totals_on_host) = 0;

  // GEMM.

  /// As share_matvecs. The runs may be transposed.
  virtual Index share_gemms(Mode mode, const MatrixProduct<T>& batch, TakeItems take) = 0;
  [[nodiscard]] virtual GemmLimits gemm_limits(Mode mode, const MatrixProduct<T>& items) = 0;
  /// Writes each output of a block that it can accept, and returns the others. It fetches every
  /// term once, even for an empty block, and in runs that depend only on the Blocking.
  virtual Cells multiply_block(Mode mode, Panels<T>& panels, const Output<T>& out) = 0;
  /// Null unless the engine multiplies bytes quickly enough for it to pay.
  virtual std::unique_ptr<ResidueMethod<T>> residue_method() { return nullptr; }

  // The fallback of both.

  /// Writes the cells that a self-checking sum decides, and returns the others. It fetches every
  /// term once, even for no cells. The cells are listed, and at most a round.
  virtual Cells check_cells(Panels<T>& panels, Cells cells, const Output<T>& out) = 0;
  /// Writes the first few cells from long accumulators, and returns how many. It fetches every term
  /// once, even for no cells.
  virtual Index sum_cells(Panels<T>& panels, Cells cells, const Output<T>& out) = 0;
  /// The side of the largest square block that one such round takes whole.
  [[nodiscard]] virtual Index side_of_a_round() const = 0;

 private:
  WorkspaceLease workspace_;
};

/// host/engine.cpp defines one for each target that the build compiles.
template <Real T, CpuTarget Target>
std::unique_ptr<Engine<T>> engine_of(const Workers& workers, Workspace* workspace);

/// The engine for `cpu_target`.
template <Real T>
SAMESUM_EXPORT std::unique_ptr<Engine<T>> host_engine(const Workers& workers,
                                                      Workspace* workspace = nullptr);

}  // namespace samesum::detail
