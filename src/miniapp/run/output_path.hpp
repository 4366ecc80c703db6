#pragma once
// Which file a run writes to, so that no earlier file is lost. For rank 0.

#include <optional>
#include <string>
#include <vector>

#include "miniapp/model/problem.hpp"
#include "miniapp/model/record.hpp"

namespace miniapp {

struct OutputRequest {
  std::string path;  // empty for the deck's name
  bool force = false;
  bool resume = false;
};

/// Throws InputError unless a file can be made at `path`, and it is none of the `inputs`.
void require_writable(const std::string& path, const std::vector<std::string>& inputs);

/// Checks the request and changes nothing. Returns the file to resume, if there is one: it must
/// have the same `cases_digest`.
std::optional<Results> check_output(const OutputRequest& request, const Deck& deck,
                                    const std::string& cases_digest);

/// The path for a new file. It is created empty, unless it is to replace one, so that no job
/// that starts at the same moment can take it.
std::string claim_output(const OutputRequest& request, const Deck& deck);

}  // namespace miniapp
