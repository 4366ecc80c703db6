#pragma once
// Recognises results that are honest, however poor.

#include <string>

#include "miniapp/judge/inquiry.hpp"

namespace miniapp::judge {

/// Words the match if the claim is exactly what the left-to-right loop gives, at sampled outputs.
std::string find_naive_loop(const Inquiry& q);

/// Gives the verdict "within rounding" to each element that an honest order explains. Returns the
/// explanation of the worst of them.
std::string clear_honest_elements(Inquiry& q);

}  // namespace miniapp::judge
