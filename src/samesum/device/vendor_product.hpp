#pragma once
// The slot for a vendor's product of bytes. Both libraries are column-major, so they compute the
// transpose, b a^T.

#include <map>
#include <mutex>

#include "samesum/device/byte_product.hpp"
#include "samesum/device/hardware.hpp"

#if defined(SAMESUM_VENDOR_BLAS) && defined(KOKKOS_ENABLE_CUDA)
#include "samesum/device/cuda/cublas.hpp"
#elif defined(SAMESUM_VENDOR_BLAS)
#include "samesum/device/hip/rocblas.hpp"
#endif

namespace samesum::detail {

#ifdef SAMESUM_VENDOR_BLAS
inline constexpr bool has_vendors_product = true;

/// Returns false, having done nothing, if the library refuses. Each device has one handle.
inline bool multiply_on_matrix_units(const Device& device, const ByteProduct& product) {
  static std::mutex mutex;
  static auto* const handles = new std::map<int, VendorBlas::Handle>;  // It outlives Kokkos.
  const std::lock_guard lock(mutex);
  const int number = device_of(device.space);
  if (!VendorBlas::select_device(number)) return false;
  if (!handles->contains(number)) {
    VendorBlas::Handle created = nullptr;
    if (!VendorBlas::create(created)) return false;
    handles->emplace(number, created);
    Kokkos::push_finalize_hook([created] { VendorBlas::destroy(created); });
  }
  return VendorBlas::multiply(handles->at(number), device.space, product);
}
#else
inline constexpr bool has_vendors_product = false;

inline bool multiply_on_matrix_units(const Device& /*device*/, const ByteProduct& /*product*/) {
  return false;
}
#endif

}  // namespace samesum::detail
