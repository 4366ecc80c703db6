#pragma once
// Problems whose digests every build must reproduce. They pin the order of additions, the
// patterns and the elementary functions. The tests derive the same digests from plain loops and
// MPFR.

#include <utility>
#include <vector>

#include "miniapp/model/digest.hpp"
#include "miniapp/model/problem.hpp"

namespace miniapp::check {

struct Golden {
  Problem problem;
  std::vector<std::pair<Mode, Digest>> digests;
};

std::vector<Golden> goldens();

inline std::vector<Layout> layouts_for(const Problem& problem) {
  if (has_matrices(problem.kernel)) return {Layout::right, Layout::left};
  return {Layout::right};
}

}  // namespace miniapp::check
