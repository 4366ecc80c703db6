// The C calls give the golden digests, inside a program that runs Kokkos. Given a folder, this also
// writes the problems there for the other languages: a line of each on standard output, and the
// operands in the files N.a and N.b.

#include "miniapp/check/golden.hpp"

#include <filesystem>
#include <fstream>
#include <iostream>

#include <samesum.h>

#include "miniapp/kernels/kernels.hpp"
#include "miniapp/kernels/runtime.hpp"

namespace miniapp {
namespace {

template <class T, class ForFloat, class ForDouble>
constexpr auto pick(ForFloat for_float, ForDouble for_double) {
  if constexpr (std::is_same_v<T, float>) {
    return for_float;
  } else {
    return for_double;
  }
}

template <class T>
samesum_status compute(const std::string& kernel, const Call& call, Index item, samesum_mode mode) {
  const Index m = call.result.block.count[1];
  const Index n = call.result.block.count[2];
  const Index k = call.a.block.size() / call.a.block.count[0] / m;
  const T* const a = call.a.data<T>() + item * m * k;
  const T* const b = call.b.data<T>() + item * k * n;
  T* const c = call.result.data<T>() + item * m * n;
  if (kernel == "sum") return pick<T>(samesum_sum_f32, samesum_sum_f64)(k, a, 1, mode, c);
  if (kernel == "dot") return pick<T>(samesum_dot_f32, samesum_dot_f64)(k, a, 1, b, 1, mode, c);
  if (kernel == "matvec")
    return pick<T>(samesum_matvec_f32, samesum_matvec_f64)(m, k, 1, a, k, 1, b, 1, 0, c, 1, mode);
  return pick<T>(samesum_gemm_f32, samesum_gemm_f64)(m, n, k, 1, a, k, 1, b, n, 1, 0, c, n, 1,
                                                     mode);
}

template <class T>
void write(const std::filesystem::path& path, const Tensor& tensor) {
  std::ofstream file(path, std::ios::binary);
  if (tensor.storage) file.write(tensor.data<char>(), tensor.block.size() * Index{sizeof(T)});
}

/// Returns how many digests are wrong.
template <class T>
int check_problem(const std::string& kernel, const check::Golden& golden, const std::string& stem) {
  const Call call = prepare_alone(built_backends().front(), golden.problem, Layout::right);
  if (!stem.empty()) {
    write<T>(stem + ".a", call.a);
    write<T>(stem + ".b", call.b);
  }
  const auto [batch, m, n] = call.result.block.count;
  std::cout << kernel << ' ' << sizeof(T) << ' ' << batch << ' ' << m << ' ' << n;
  constexpr samesum_mode modes[] = {SAMESUM_PAIRWISE, SAMESUM_KAHAN, SAMESUM_DOUBLE, SAMESUM_EXACT};
  int wrong = 0;
  for (const samesum_mode* mode = modes; const auto& entry : golden.digests) {
    for (Index item = 0; item < batch; ++item) wrong += compute<T>(kernel, call, item, *mode);
    wrong += digest_of(call.result) == entry.second ? 0 : 1;
    std::cout << ' ' << to_hex(entry.second);
    ++mode;
  }
  std::cout << (wrong == 0 ? "\n" : " WRONG\n");
  return wrong;
}

}  // namespace
}  // namespace miniapp

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape)
  using namespace miniapp;
  const Runtime runtime;
  int problems = 0;
  int wrong = 0;
  for (const check::Golden& golden : check::goldens()) {
    const std::string kernel = name_of(golden.problem.kernel);
    if (kernel != "sum" && kernel != "dot" && kernel != "matvec" && kernel != "gemm") continue;
    if (!golden.problem.shape.empty()) continue;  // A sum along an axis.
    const std::string stem = argc > 1 ? argv[1] + ("/" + std::to_string(problems)) : "";
    with_precision(golden.problem.precision,
                   [&]<class T>(T) { wrong += check_problem<T>(kernel, golden, stem); });
    ++problems;
  }
  return problems > 0 && wrong == 0 ? 0 : 1;
}
