#pragma once
// Which file a run writes to, so that no earlier file is lost. For rank 0.

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "miniapp/h5/file_lock.hpp"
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

/// Throws InputError if the path's ending promises a format other than `format`, which is "HDF5",
/// "HTML" or "CSV".
void require_fitting_ending(const std::string& path, std::string_view format);

/// A result file, at which no other job has a turn for as long as `lock` lives.
struct Output {
  std::string path;
  std::unique_ptr<h5::FileLock> lock;
  /// What it holds, if it is to be resumed.
  std::optional<Results> earlier;
};

/// Checks the request and changes nothing. Only --resume fixes the path now, and a file that is
/// there must have the same `cases_digest`.
std::optional<Output> check_output(const OutputRequest& request, const Deck& deck,
                                   const std::string& cases_digest);

/// The path for a new file. It is created empty, unless it is to replace one, so that no job
/// that starts at the same moment can take it.
Output claim_output(const OutputRequest& request, const Deck& deck);

}  // namespace miniapp
