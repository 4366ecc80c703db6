#pragma once
// The engine for GPUs. Its files are compiled once for each precision, each time into a namespace
// of its own. Without a device, the tests compile them for a host space.

#include "samesum/device/hardware.hpp"
#include "samesum/driver/engine.hpp"

namespace samesum::detail::inline SAMESUM_ON_DEVICE {

class DeviceEngine final : public Engine<SAMESUM_REAL> {
 public:
  using T = SAMESUM_REAL;

  DeviceEngine(const Device& device, Workspace* callers)
      : Engine(callers), device_(device), arena_(device.arena_in(workspace())) {}

  // engine.cpp
  Arena& arena() override { return arena_; }
  [[nodiscard]] bool is_on_host() const override { return false; }
  void upload(const T* from_host, T* to, Index count) override;
  void download(const T* from, T* to_host, Index count) override;
  void copy(const Matrices<const T>& from, const Matrices<T>& to) override;
  void write_sums(const Matrices<const T>& sums, const Output<T>& out) override;
  void finish() override;
  Cells check_cells(Panels<T>& panels, Cells cells, const Output<T>& out) override;
  Index sum_cells(Panels<T>& panels, Cells cells, const Output<T>& out) override;
  [[nodiscard]] Index side_of_a_round() const override { return 176; }

  // reduce.cpp
  void sum_chunks(Mode mode, const Terms<T>& terms, Range range, bool ends_the_sum,
                  Forest<Node<T>>& forest) override;
  T sum_naively(const Terms<T>& terms, Range range) override;
  SelfCheckingOf<T> sum_self_checking(const Terms<T>& terms, Range range) override;
  void add_exactly(const Terms<T>& terms, Range range,
                   accumulators::LongAccumulator& total) override;
  void add_lines_exactly(const Terms<T>& terms, Index lines, Index length, TotalOf total) override;
  void copy_terms(const Terms<T>& terms, Range range, T* a, T* b) override;
  [[nodiscard]] Index terms_worth_staging() const override { return Index{1} << 24; }

  // matvec.cpp
  Index share_matvecs(const MatrixProduct<T>& batch, TakeItems take) override {
    return take(*this, batch);
  }
  [[nodiscard]] bool prefers_split_rows(const Matrices<const T>& /*a*/) const override {
    return false;
  }
  Index multiply_rows(Mode mode, const MatrixProduct<T>& items, Repair repair) override;
  void sum_rows(Mode mode, const Matrices<const T>& a, const Matrices<const T>& x,
                Node<T>* totals_on_host) override;

  // gemm.cpp
  Index share_gemms(Mode mode, const MatrixProduct<T>& batch, TakeItems take) override;
  [[nodiscard]] GemmLimits gemm_limits(Mode mode, const MatrixProduct<T>& items) override;
  Cells multiply_block(Mode mode, Panels<T>& panels, const Output<T>& out) override;

  // residues.cpp
  std::unique_ptr<ResidueMethod<T>> residue_method() override;

 private:
  [[nodiscard]] bool has_matrix_unit() const;

  Device device_;
  Arena& arena_;
};

}  // namespace samesum::detail::inline SAMESUM_ON_DEVICE
