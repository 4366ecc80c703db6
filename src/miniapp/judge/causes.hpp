#pragma once
// Explanations for a claim that is off.

#include <string>

#include "miniapp/judge/lineup.hpp"

namespace miniapp::judge {

// From where the bad elements are. Each words its cause if it holds.
std::string find_permutation(const Inquiry& q);
std::string find_unwritten_part(const Inquiry& q);
std::string find_first_nan(const Inquiry& q);

// From computing some outputs again, in the way that a fault would.
void consider_layouts(Lineup& lineup);
void consider_rounded_operands(Lineup& lineup);
void consider_other_lost_digits(Lineup& lineup);
void consider_rules(Lineup& lineup);
void consider_lost_terms(Lineup& lineup);
void consider_factors(Lineup& lineup);

}  // namespace miniapp::judge
