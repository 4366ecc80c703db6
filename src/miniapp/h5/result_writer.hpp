#pragma once
// Writes the result file. docs/results.md describes its format, and catalog.hpp its safety.
//
// Rank 0 alone changes the file's structure, and keeps it closed between cases. It must hold the
// file's FileLock during every call.

#include <map>
#include <string>
#include <vector>

#include <mpi.h>

#include "miniapp/h5/catalog.hpp"
#include "miniapp/model/problem.hpp"
#include "miniapp/model/record.hpp"
#include "miniapp/model/tensor.hpp"

namespace miniapp::h5 {

/// Arrays of a result's shape, by name: this rank's dense block of each, on the host.
using ResultArrays = std::map<std::string, Tensor>;

class ResultWriter {
 public:
  /// Rank 0 must call create or take_over before any rank writes.
  ResultWriter(MPI_Comm comm, std::string path) : comm_(comm), path_(std::move(path)) {}

  /// Writes the new file beside its path and then moves it there, so the path is never half a file.
  void create(Attributes provenance);

  /// Continues the file that `provenance` was read from. A job that was still writing to it stops
  /// at its next case.
  void take_over(Attributes provenance);

  /// Collective. Only ranks that own their block write it.
  void write(const Record& record, const Problem& problem, const ResultArrays& arrays,
             bool owns_block);

  /// For rank 0. The file becomes complete and gets its verdicts in the same step.
  void finish(const std::vector<Attributes>& verdicts);

 private:
  void start(const std::string& path, Attributes provenance, Listing listing);
  /// With room for so many more bytes. Throws if another job has taken the file.
  [[nodiscard]] Handle open_to_add(Index bytes) const;
  [[nodiscard]] Handle open_on_all_ranks() const;
  void commit_case(Handle file, Address address, const Record& record);

  MPI_Comm comm_;
  std::string path_;
  Index writer_ = 0;
  Catalog catalog_;
};

}  // namespace miniapp::h5
