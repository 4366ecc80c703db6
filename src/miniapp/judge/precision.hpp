#pragma once
// The format that a result was computed in, where its file does not say or says too much.

#include <string>

#include "miniapp/judge/inquiry.hpp"

namespace miniapp::judge {

/// The precision in which a claim's problem must be solved. That is the wider of the two, but a
/// wide file does not count if it holds only floats, or if the deck says f32.
Precision precision_to_judge(const Array& result, const Problem& problem,
                             bool deck_states_precision);

/// Narrows the claim's format if its values show a narrower one, and returns a note that says so.
std::string infer_format(Claim& claim, Replays& replays, bool deck_states_precision);

/// A narrower format that holds every value of a claim, and whose rounding explains its errors.
struct NarrowerFormat {
  int digits = 0;           // 0 if there is none
  bool is_evident = false;  // The values could hardly fit it by chance.
};

NarrowerFormat find_narrower_format(const Inquiry& q);

}  // namespace miniapp::judge
