#pragma once

#include "support/harness.hpp"
#include "support/products.hpp"

namespace test {

/// A block of an operand, in row-major order.
template <class T>
std::vector<T> generated(const Problem& problem, int operand, const Block& block,
                         Layout layout = Layout::right, Backend backend = built_backends().back()) {
  const Tensor tensor = allocate("test", block, precision_of<T>, layout, is_device(backend));
  generate(backend, problem, operand, tensor);
  const Tensor host = on_host(tensor);
  std::vector<T> values;
  for (Index i = 0; i < block.size(); ++i)
    values.push_back(host.at<T>(i / block.count[2] / block.count[1],
                                i / block.count[2] % block.count[1], i % block.count[2]));
  return values;
}

/// Any problem with operands, as a product. A sum has no b.
template <class T>
library::Product<T> generated(const Problem& p) {
  const Triple result = p.result_extents();
  using oracle::Kernel;
  return {p.kernel == miniapp::Kernel::gemm ? Kernel::gemm
          : has_matrices(p.kernel)          ? Kernel::matvec
                                            : Kernel::sum,
          result[0],
          result[1],
          result[2],
          p.terms(),
          generated<T>(p, 0, Block::all_of(p.a_extents())),
          generated<T>(p, 1, Block::all_of(p.b_extents()))};
}

}  // namespace test
