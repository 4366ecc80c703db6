#pragma once
// The ranks that run a deck together.

#include <functional>
#include <stdexcept>
#include <string>
#include <vector>

#include <mpi.h>

#include "miniapp/model/digest.hpp"

namespace miniapp {

/// A failure other than bad input, which every rank is throwing at the same point.
class SharedFailure : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A communicator, not owned. Every method from `together` on is collective.
class Group {
 public:
  explicit Group(MPI_Comm comm);

  [[nodiscard]] MPI_Comm comm() const { return comm_; }
  [[nodiscard]] int rank() const { return rank_; }
  [[nodiscard]] int size() const { return size_; }
  [[nodiscard]] bool is_root() const { return rank_ == 0; }

  /// Runs a step that must not communicate. If it throws on any rank, all throw the lowest
  /// rank's error, as InputError or SharedFailure, so that none is left waiting.
  void together(const std::function<void()>& step) const;
  /// The same, for a step that rank 0 alone takes. All get what it returns.
  [[nodiscard]] std::string from_root(const std::function<std::string()>& step) const;
  void on_root(const std::function<void()>& step) const;

  [[nodiscard]] std::string broadcast(std::string text, int root = 0) const;
  void barrier() const { MPI_Barrier(comm_); }

  [[nodiscard]] std::vector<double> each(std::vector<double> values, MPI_Op op) const;
  [[nodiscard]] double max(double x) const { return each({x}, MPI_MAX)[0]; }
  [[nodiscard]] double min(double x) const { return each({x}, MPI_MIN)[0]; }
  [[nodiscard]] double sum(double x) const { return each({x}, MPI_SUM)[0]; }
  [[nodiscard]] Index sum(Index x) const { return static_cast<Index>(sum(static_cast<Digest>(x))); }
  [[nodiscard]] Digest sum(Digest x) const;
  [[nodiscard]] bool any(bool yes) const { return max(yes ? 1 : 0) > 0; }

 private:
  MPI_Comm comm_;
  int rank_ = 0;
  int size_ = 0;
};

}  // namespace miniapp
