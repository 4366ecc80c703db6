// Prints each golden problem's digests on every back end, and fails if one is not the known one.
// It needs Kokkos alone, so it can be carried to a GPU node.

#include <cstdio>

#include "miniapp/check/golden.hpp"
#include "miniapp/kernels/kernels.hpp"
#include "miniapp/kernels/runtime.hpp"
#include "miniapp/model/errors.hpp"

namespace miniapp {
namespace {

/// Returns how many digests are wrong.
int check_problem(Backend backend, const check::Golden& golden, Layout layout) {
  Call call = prepare_alone(backend, golden.problem, layout);
  int wrong = 0;
  for (const auto& [mode, expected] : golden.digests) {
    call.mode = mode;
    execute(call);
    const Digest digest = digest_of(on_host(call.result));
    wrong += digest == expected ? 0 : 1;
    std::printf("%s%s", to_hex(digest).c_str(), digest == expected ? " " : " WRONG ");
  }
  std::printf("%s, %s, %s\n", name_of(backend).c_str(), name_of(layout).c_str(),
              golden.problem.description().c_str());
  return wrong;
}

int check_all() {
  int passed = 0;
  int failed = 0;
  for (const Backend backend : built_backends()) {
    for (const check::Golden& golden : check::goldens()) {
      for (const Layout layout : check::layouts_for(golden.problem))
        ++(check_problem(backend, golden, layout) == 0 ? passed : failed);
    }
  }
  std::printf("%d passed, %d failed\n", passed, failed);
  return failed == 0 ? status::done : status::disagreement;
}

}  // namespace
}  // namespace miniapp

int main(int argc, char** argv) {
  try {
    const miniapp::Runtime runtime({argv + 1, argv + argc});
    return miniapp::check_all();
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return miniapp::status::failure;
  }
}
