#pragma once
// From a trial's last result to its record.

#include <vector>

#include "miniapp/h5/result_writer.hpp"
#include "miniapp/run/trial.hpp"

namespace miniapp {

struct Measurement {
  Record record;
  h5::ResultArrays arrays;
  bool owns_arrays;
};

/// What is known of a case before it runs.
Record describe(const Case& task);

/// Collective. `reference` may be null unless the case verifies.
Measurement measure(Trial& trial, const Case& task, const std::vector<Timing>& timings,
                    const Reference* reference);

}  // namespace miniapp
