// The sparse engine for GPUs. It is compiled as engine.cpp is.

#include "samesum/device/scatter.hpp"
#include "samesum/device/sparse_matvec.hpp"
#include "samesum/kokkos/sparse.hpp"

namespace samesum::detail {

template <Real T>
struct GatherElements {
  Strided<const T> from;
  const std::int32_t* index;
  T* to;

  SAMESUM_INLINE void operator()(Index i) const { to[i] = from[index[i]]; }
};

template <Real T>
struct WriteZeros {
  Output<T> out;

  SAMESUM_INLINE void operator()(Index i) const { write(out, &out.c(i, 0), T{0}); }
};

template <class Space, Real T>
class DeviceSparseEngine final : public SparseEngine<T> {
 public:
  DeviceSparseEngine(const Teams<Space>& teams, Workspace* callers)
      : SparseEngine<T>({}, callers), teams_(teams), arena_(teams.arena_in(this->workspace())) {}

  Arena& arena() override { return arena_; }
  [[nodiscard]] int place() const override { return device_of(teams_.space); }

  std::shared_ptr<const void> adopt(std::shared_ptr<const void> on_the_host, Index bytes) override {
    // The only buffer of a workspace that nothing else uses.
    const auto owner = std::make_shared<Workspace>();
    char* const copy = teams_.arena_in(*owner).template take<char>(bytes);
    upload(on_the_host.get(), copy, bytes);
    return {owner, copy};
  }
  void upload(const void* from_host, void* to, Index bytes) override {
    teams_.upload(static_cast<const char*>(from_host), static_cast<char*>(to), bytes);
  }
  void download(const void* from, void* to_host, Index bytes) override {
    teams_.download(static_cast<const char*>(from), static_cast<char*>(to_host), bytes);
  }
  void finish() override { teams_.space.fence(); }

  Index multiply(Mode mode, const SlicedRows<T>& a, Strided<const T> x,
                 const Output<T>& out) override {
    return with_accumulator<T>(mode, [&]<class Acc>(Acc) {
      return multiply_slices<RowSum<Acc, T>>(teams_, arena_, SparseRows<T>{a, x, out});
    });
  }
  void gather(Strided<const T> from, const std::int32_t* index, Index count, T* to) override {
    teams_.for_each("samesum::gather", count, GatherElements<T>{from, index, to});
  }
  void write_zeros(const Output<T>& out) override {
    teams_.for_each("samesum::write_zeros", out.c.rows, WriteZeros<T>{out});
  }
  Index scatter_add(const Scatter<T>& scatter) override {
    return scatter_in_buckets(teams_, arena_, scatter);
  }

 private:
  Teams<Space> teams_;
  Arena& arena_;
};

template <Real T, class Space>
std::unique_ptr<SparseEngine<T>> device_sparse_engine(const Teams<Space>& teams,
                                                      Workspace* workspace) {
  return std::make_unique<DeviceSparseEngine<Space, T>>(teams, workspace);
}

template std::unique_ptr<SparseEngine<SAMESUM_REAL>> device_sparse_engine(
    const Teams<Kokkos::DefaultExecutionSpace>&, Workspace*);

}  // namespace samesum::detail
