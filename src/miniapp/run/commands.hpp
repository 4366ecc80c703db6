#pragma once
// The commands other than running a deck. Each is collective, and returns the exit status.

#include <optional>
#include <string>
#include <vector>

#include "miniapp/compare/compare.hpp"
#include "miniapp/run/launch.hpp"

namespace miniapp {

struct ReportRequest {
  std::vector<std::string> files;
  std::string html;
  std::optional<std::string> csv;
  bool force = false;
};

int run_compare(const Group& world, const compare::Request& request);
int run_report(const Group& world, const ReportRequest& request);
int run_check(const Launch& launch, bool lists_passes = true);
int run_info(const Launch& launch);

}  // namespace miniapp
