#include "miniapp/compare/compare.hpp"

#include <filesystem>
#include <fstream>

#include <fmt/format.h>

#include "miniapp/arrays/open.hpp"
#include "miniapp/compare/kinds.hpp"
#include "miniapp/h5/isolated.hpp"
#include "miniapp/h5/result_reader.hpp"
#include "miniapp/model/errors.hpp"

namespace miniapp::compare {
namespace {

bool exists(const std::string& path) {
  std::error_code ignored;
  return std::filesystem::exists(path, ignored);
}

/// Both a file's name and an array's may have colons, so the file is the longest start that exists.
arrays::Request split_name(const std::string& word) {
  for (std::size_t end = word.size(); end > 0 && end != std::string::npos;
       end = word.rfind(':', end - 1)) {
    if (!exists(word.substr(0, end))) continue;
    arrays::Request request{word.substr(0, end)};
    if (end < word.size()) request.name = word.substr(end + 1);
    request.is_judged = true;  // for the digits that text was printed with
    request.missing = arrays::Missing::keep;
    return request;
  }
  throw InputError(word + ": there is no such file");
}

bool is_hdf5(const std::string& path) {
  std::string start(4, '\0');
  if (std::filesystem::is_regular_file(path))
    std::ifstream(path, std::ios::binary).read(start.data(), std::ssize(start));
  return start == "\x89HDF";
}

bool is_result_file(const arrays::Request& request) {
  return !request.name && is_hdf5(request.path) && h5::read_provenance(request.path);
}

/// It may be a result file that is too damaged to be known as one, so a child tries it first.
std::shared_ptr<Array> open_array(const arrays::Request& request) {
  if (is_hdf5(request.path))
    h5::isolated(request.path, [&] { return arrays::open(request)->label; });
  return arrays::open(request);
}

}  // namespace

Comparison compare(const Request& request) {
  const arrays::Request a = split_name(request.first);
  const arrays::Request b = split_name(request.second);
  const bool a_is_run = is_result_file(a);
  const bool b_is_run = is_result_file(b);
  if (a_is_run && b_is_run) return compare_runs(request);
  if (a_is_run || b_is_run) {
    throw InputError(fmt::format(
        "{0}: cannot read it as a result file, which {1} is. To compare two arrays, name one of "
        "the results, as in {1}:cases/000000/result",
        a_is_run ? request.second : request.first, a_is_run ? request.first : request.second));
  }
  if (request.common_only || request.max_slowdown || request.csv) {
    throw InputError(
        fmt::format("{} is for the cases of two result files, and these are not such files",
                    request.common_only ? "--common"
                    : request.csv       ? "--csv"
                                        : "--max-slowdown"));
  }
  const auto first = open_array(a);
  return compare_arrays(*first, *open_array(b));
}

}  // namespace miniapp::compare
