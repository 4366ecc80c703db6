#pragma once
// The sparse engine for CPUs. Its files are compiled as those of engine.hpp are.

#include "samesum/driver/sparse_engine.hpp"
#include "samesum/host/engine.hpp"
#include "samesum/host/tuning.hpp"

namespace samesum::detail::inline SAMESUM_TARGET {

class HostSparseEngine final : public SparseEngine<Value> {
 public:
  using T = Value;
  using SparseEngine::SparseEngine;

  // sparse_engine.cpp
  Arena& arena() override { return workspace().on_host(); }
  [[nodiscard]] int place() const override { return on_host; }
  std::shared_ptr<const void> adopt(std::shared_ptr<const void> on_the_host,
                                    Index /*bytes*/) override {
    return on_the_host;
  }
  void upload(const void* from_host, void* to, Index bytes) override;
  void download(const void* from, void* to_host, Index bytes) override {
    upload(from, to_host, bytes);
  }
  void finish() override {}
  void gather(Strided<const T> from, const std::int32_t* index, Index count, T* to) override;
  void write_zeros(const Output<T>& out) override;

  // sparse_matvec.cpp
  Index multiply(Mode mode, const SlicedRows<T>& a, Strided<const T> x,
                 const Output<T>& out) override;

  // scatter.cpp
  Index scatter_add(const Scatter<T>& scatter) override;
};

/// Calls f(i) for each i below `count`, on as many workers as so many light steps are worth.
template <class F>
void for_each_index(const Workers& all, const char* label, Index count, const F& f) {
  const Workers workers = all.for_work(count, tuning::terms_per_worker);
  workers.run(label, [&](int worker) {
    const Range mine = Range{0, count}.share(worker, workers.size());
    for (Index i = mine.first; i < mine.end(); ++i) f(i);
  });
}

}  // namespace samesum::detail::inline SAMESUM_TARGET
