#pragma once
// Tries faults against sampled elements of a claim, and keeps those that fit too well for chance.

#include <functional>
#include <string>
#include <vector>

#include "miniapp/judge/inquiry.hpp"

namespace miniapp::judge {

struct Fault {
  /// Of the faults of one kind, only one is named.
  std::string kind;
  std::string text;
  /// How many faults as simple as this one might have fitted in its place.
  double rivals = 1;
};

class Lineup {
 public:
  enum class Purpose { explain_a_failure, overturn_a_pass };

  /// The sample is the worst element and others.
  Lineup(const Inquiry& q, Purpose purpose);

  [[nodiscard]] const Inquiry& inquiry() const { return q_; }
  [[nodiscard]] const std::vector<Index>& sample() const { return sample_; }
  [[nodiscard]] Index worst() const { return sample_[0]; }
  /// A fault is named if an unrelated error would fit it as well with at most this chance.
  [[nodiscard]] double most_chance() const {
    return purpose_ == Purpose::explain_a_failure ? 1e-2 : 1e-9;
  }

  /// `predict` gives what an element would be under the fault.
  void consider(const Fault& fault, const std::function<Tally(Index)>& predict);
  void consider(const Fault& fault, const Method& method) {
    consider(fault, [&](Index i) { return q_.replays.tally(i, method); });
  }

  /// The best fit, and those of other kinds that are as good. Empty if nothing fits.
  [[nodiscard]] std::string best() const;

 private:
  const Inquiry& q_;
  Purpose purpose_;
  std::vector<Index> sample_;
  std::vector<std::pair<double, Fault>> fits_;  // with the logarithm of each one's chance
};

}  // namespace miniapp::judge
