#pragma once
// What was found about a result from elsewhere.

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "miniapp/model/shape.hpp"

namespace miniapp {

/// From best to worst.
enum class Verdict { correctly_rounded, within_rounding, suspicious, wrong };

/// In the order of Verdict. These are printed and stored.
inline constexpr std::array<std::string_view, 4> verdict_names{
    "correctly rounded", "within rounding", "suspicious", "wrong"};

inline std::string name_of(Verdict verdict) {
  return std::string(verdict_names[static_cast<std::size_t>(verdict)]);
}

/// Whether the verdict makes the exit status 1.
constexpr bool fails(Verdict verdict) { return verdict >= Verdict::suspicious; }

/// One element that differs from the exact result.
struct Finding {
  Shape at;  // empty for a scalar
  double value = 0;
  double exact = 0;
  double ulps = 0;
  double share = 0;  // of the bound
};

struct JudgedResult {
  std::string label;
  Verdict verdict = Verdict::correctly_rounded;
  std::array<Index, verdict_names.size()> counts{};  // of the elements with each verdict
  std::vector<std::string> causes;
  std::vector<std::string> caveats;
  std::vector<Finding> worst;  // a few, the worst first
};

}  // namespace miniapp
