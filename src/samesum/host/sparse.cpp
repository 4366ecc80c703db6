// The sparse engine for CPUs.

#include <map>

#include "samesum/core/accumulators/certified.hpp"
#include "samesum/core/accumulators/kahan.hpp"
#include "samesum/core/accumulators/long_accumulator.hpp"
#include "samesum/core/accumulators/naive.hpp"
#include "samesum/core/accumulators/plain.hpp"
#include "samesum/core/output.hpp"
#include "samesum/core/tree.hpp"
#include "samesum/driver/sparse_rows.hpp"

namespace samesum::detail {
template <Real T>
struct SlicedRows : SortedRows<T> {};
namespace {
using T = SAMESUM_REAL;

class HostSparseEngine final : public SparseEngine<T> {
 public:
  using SparseEngine<T>::SparseEngine;
  Arena& arena() override { return workspace().on_host(); }
  [[nodiscard]] int place() const override { return on_host; }
  std::shared_ptr<const void> adopt(std::shared_ptr<const void> data, Index) override {
    return data;
  }
  void upload(const void* from, void* to, Index bytes) override { memcpy(to, from, bytes); }
  void download(const void* from, void* to, Index bytes) override { memcpy(to, from, bytes); }
  void finish() override {}
  [[nodiscard]] int slice_height() const override { return 1; }
  Index multiply(Mode mode, const SlicedRows<T>& a, Strided<const T> x,
                 const Output<T>& out) override {
    Index fallbacks = 0;
    for (Index i = 0; i < a.rows(); ++i) {
      const auto add = [&](auto& to, Range terms) {
        for (Index e = terms.first; e < terms.end(); ++e)
          to.add_product(a.entries[e].value, x[a.entries[e].column]);
      };
      T sum = with_mode(mode, [&]<class Tag>(Tag) -> T {
        Forest<AccumulatorOf<Tag, T>> forest;
        for (Index done = 0; done < a.row(i).count; done += 64) {
          AccumulatorOf<Tag, T> leaf{};
          add(leaf, a.row(i).slice(done, 64));
          forest.push(leaf);
        }
        return static_cast<T>(forest.total().round()) + T{0};
      });
      if (!accepts(out, sum)) {
        accumulators::LongAccumulator total;
        add(total, a.row(i));
        sum = total.take<T>();
        ++fallbacks;
      }
      write(out, &out.c(a.output_of(i), 0), sum);
    }
    return fallbacks;
  }
  void gather(Strided<const T> from, const std::int32_t* index, Index count, T* to) override {
    for (Index i = 0; i < count; ++i) to[i] = from[index[i]];
  }
  void write_zeros(const Output<T>& out) override {
    for (Index i = 0; i < out.c.rows; ++i) write(out, &out.c(i, 0), T{0});
  }
  Index scatter_add(const Scatter<T>& s) override {
    std::map<Index, accumulators::LongAccumulator> totals;
    for (Index i = 0; i < s.index.count; ++i) {
      if (s.index[i] < 0 || s.index[i] >= s.out.count) return i;
      totals[s.index[i]].add(s.values[i]);
    }
    for (auto& [i, total] : totals) {
      total.add(s.out[i]);
      s.out[i] = total.take<T>();
    }
    return s.index.count;
  }
};
}  // namespace

template <>
std::unique_ptr<SparseEngine<T>> sparse_engine_of<T, CpuTarget::SAMESUM_CPU>(const Workers& workers,
                                                                             Workspace* workspace) {
  return std::make_unique<HostSparseEngine>(workers, workspace);
}

}  // namespace samesum::detail
