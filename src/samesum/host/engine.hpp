#pragma once
// The engine for CPUs. Its files are compiled once for each CPU target and precision, each time
// into a namespace of its own.

#include "samesum/driver/engine.hpp"

namespace samesum::detail::inline SAMESUM_TARGET {

using Value = SAMESUM_REAL;

class HostEngine final : public Engine<Value> {
 public:
  using T = Value;

  HostEngine(const Workers& workers, Workspace* callers) : Engine(callers), workers_(workers) {}

  // engine.cpp
  Arena& arena() override { return workspace().on_host(); }
  [[nodiscard]] bool is_on_host() const override { return true; }
  void upload(const T* from_host, T* to, Index count) override;
  void download(const T* from, T* to_host, Index count) override;
  void copy(const Matrices<const T>& from, const Matrices<T>& to) override;
  void write_sums(const Matrices<const T>& sums, const Output<T>& out) override;
  void finish() override {}

  // reduce.cpp
  void sum_chunks(Mode mode, const Terms<T>& terms, Range range, bool ends_the_sum,
                  Forest<Node<T>>& forest) override;
  T sum_naively(const Terms<T>& terms, Range range) override;
  void add_exactly(const Terms<T>& terms, Range range,
                   accumulators::LongAccumulator& total) override;
  void add_lines_exactly(const Terms<T>& terms, Index lines, Index length, TotalOf total) override;
  void copy_terms(const Terms<T>& terms, Range range, T* a, T* b) override;
  [[nodiscard]] Index terms_worth_staging() const override;

  // self_checking.cpp
  SelfCheckingOf<T> sum_self_checking(const Terms<T>& terms, Range range) override;
  Cells check_cells(Panels<T>& panels, Cells cells, const Output<T>& out) override;

  // matvec.cpp
  Index share_matvecs(const MatrixProduct<T>& batch, TakeItems take) override;
  [[nodiscard]] bool prefers_split_rows(const Matrices<const T>& a) const override;
  Index multiply_rows(Mode mode, const MatrixProduct<T>& items, Repair repair) override;
  void sum_rows(Mode mode, const Matrices<const T>& a, const Matrices<const T>& x,
                Node<T>* totals_on_host) override;

  // gemm.cpp
  Index share_gemms(Mode mode, const MatrixProduct<T>& batch, TakeItems take) override;
  [[nodiscard]] GemmLimits gemm_limits(Mode mode, const MatrixProduct<T>& items) override;
  Cells multiply_block(Mode mode, Panels<T>& panels, const Output<T>& out) override;

  // fallback.cpp
  Index sum_cells(Panels<T>& panels, Cells cells, const Output<T>& out) override;
  [[nodiscard]] Index side_of_a_round() const override;

 private:
  Index share_batch(const MatrixProduct<T>& batch, Index products_per_worker, TakeItems take);

  Workers workers_;
};

}  // namespace samesum::detail::inline SAMESUM_TARGET
