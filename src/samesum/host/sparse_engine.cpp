#include "samesum/host/sparse_engine.hpp"

#include <algorithm>

#include "samesum/core/output.hpp"

namespace samesum::detail::inline SAMESUM_TARGET {

void HostSparseEngine::upload(const void* from_host, void* to, Index bytes) {
  std::copy_n(static_cast<const std::byte*>(from_host), bytes, static_cast<std::byte*>(to));
}

void HostSparseEngine::gather(Strided<const T> from, const std::int32_t* index, Index count,
                              T* to) {
  for_each_index(workers(), "samesum::gather", count, [&](Index i) { to[i] = from[index[i]]; });
}

void HostSparseEngine::write_zeros(const Output<T>& out) {
  for_each_index(workers(), "samesum::write_zeros", out.c.rows,
                 [&](Index i) { write(out, &out.c(i, 0), T{0}); });
}

}  // namespace samesum::detail::inline SAMESUM_TARGET

namespace samesum::detail {

template <>
std::unique_ptr<SparseEngine<Value>> sparse_engine_of<Value, CpuTarget::SAMESUM_CPU>(
    const Workers& workers, Workspace* workspace) {
  return std::make_unique<HostSparseEngine>(workers, workspace);
}

}  // namespace samesum::detail
