#pragma once
// The yardstick: CBLAS for a call on the host, and cuBLAS for one on a CUDA device.

#include <string>

#include "miniapp/kernels/kernels.hpp"

namespace bench {

/// The same product, on dense operands. For a sum, a dot product over as many bytes.
void run_vendor(const miniapp::Call& call);

/// The library, its version, and the kernel that it picked.
std::string vendor_name();

}  // namespace bench
