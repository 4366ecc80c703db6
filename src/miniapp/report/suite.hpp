#pragma once

#include <string>

#include "miniapp/model/record.hpp"

namespace miniapp::report {

/// A finished run of the suite, for a terminal. It ends with the figure of merit.
std::string suite_text(const Results& run);

}  // namespace miniapp::report
