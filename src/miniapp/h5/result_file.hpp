#pragma once
// The result file. docs/results.md describes its format.
//
// Rank 0 alone changes the file's structure, and keeps it closed between cases. A case is built
// with no name, and linked into /cases when whole, so a killed job leaves only finished cases
// there.

#include <map>
#include <string>

#include <mpi.h>

#include "miniapp/model/problem.hpp"
#include "miniapp/model/record.hpp"
#include "miniapp/model/tensor.hpp"

namespace miniapp::h5 {

inline constexpr Index format_version = 1;

/// "/cases/000012".
std::string case_path(Index number);

/// Throws InputError unless the file is a result file that this version can read.
Results read_results(const std::string& path);

/// Arrays of a result's shape, by name: this rank's dense block of each, on the host.
using ResultArrays = std::map<std::string, Tensor>;

class ResultFile {
 public:
  /// Rank 0 must call create or take_over before any rank writes.
  ResultFile(MPI_Comm comm, std::string path) : comm_(comm), path_(std::move(path)) {}

  /// Writes the new file beside its path and then moves it there, so the path is never half a file.
  void create(Attributes provenance);

  /// Continues an existing file. A job that was still writing to it stops at its next case.
  void take_over();

  /// Collective. Only ranks that own their block write it.
  void write(const Record& record, const Problem& problem, const ResultArrays& arrays,
             bool owns_block) const;

  /// For rank 0.
  void mark_complete() const;

  [[nodiscard]] const std::string& path() const { return path_; }

 private:
  template <class Edit>
  void edit(const Edit& change) const;

  MPI_Comm comm_;
  std::string path_;
  Index writer_ = 0;
};

}  // namespace miniapp::h5
