#pragma once
// A problem's operands in place on one back end, ready to be run in any mode.

#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "miniapp/judge/tolerance.hpp"
#include "miniapp/kernels/kernels.hpp"
#include "miniapp/kernels/partition.hpp"
#include "miniapp/run/group.hpp"

namespace miniapp {

/// What results are measured against: this rank's blocks, row-major, on the host.
struct Reference {
  Tensor exact;
  Tensor magnitude;
  judge::Extremes extremes;
  Digest digest;
};

struct Timing {
  double seconds;
  double communication_seconds;
  Index messages;
  Index bytes;
  Index fallbacks;
};

/// Everything here is collective.
class Trial {
 public:
  Trial(const Group& group, const Problem& problem, Backend backend, Layout layout);

  /// Refills the same buffers for a problem that differs only in its data.
  void load(const Problem& problem);

  /// One call, timed on the slowest rank. Its traffic is that rank's too.
  Timing run(Mode mode);

  /// Calls at least once, and then until so much time has passed or so many calls are made. Returns
  /// the last call, with the median time.
  Timing run_for(Mode mode, double seconds, Index most_calls = std::numeric_limits<Index>::max());

  /// This rank's block of the last call's result, on the host.
  Tensor result();
  [[nodiscard]] Digest digest_of_result(const Tensor& block) const;

  Reference compute_reference();

  [[nodiscard]] const Group& group() const { return group_; }
  [[nodiscard]] const Problem& problem() const { return *problem_; }
  [[nodiscard]] const Share& share() const { return share_; }
  [[nodiscard]] const Call& call() const { return call_; }

  /// The same for the same true answer, whatever the files were called.
  [[nodiscard]] Digest problem_digest() const { return problem_digest_; }
  /// What converting the operands changed.
  [[nodiscard]] const std::vector<std::string>& notes() const { return notes_; }
  [[nodiscard]] double upload_seconds() const { return upload_seconds_; }
  [[nodiscard]] double download_seconds() const { return download_seconds_; }

 private:
  std::string load_operand(int operand);
  Tensor run_for_reference(Call& call, Mode mode, const char* label) const;
  [[nodiscard]] Tensor magnitudes() const;
  [[nodiscard]] judge::Extremes extremes() const;

  Group group_;
  const Problem* problem_;
  Share share_;
  std::optional<Partition> partition_;
  Call call_;
  Digest problem_digest_ = 0;
  std::vector<std::string> notes_;
  double upload_seconds_ = 0;
  double download_seconds_ = 0;
};

}  // namespace miniapp
