#pragma once
// The sums of an output's first k terms, for any k, without keeping them all.

#include <functional>
#include <vector>

#include "miniapp/judge/terms.hpp"

namespace miniapp::judge {

struct PartialSum {
  Index count = 0;
  double sum = 0;   // nearly exact
  double loop = 0;  // as the left-to-right loop has it
};

class PartialSums {
 public:
  PartialSums(Terms& terms, Index output, int digits);

  [[nodiscard]] PartialSum of_first(Index count) const;

  /// Whether the sums from `first` terms on, which lie from `low` to `high`, are of interest.
  using Filter = std::function<bool(Index first, double low, double high)>;
  using Visitor = std::function<void(const PartialSum&)>;

  /// Visits the sums in each chunk of terms that the filter accepts.
  void search(const Filter& filter, const Visitor& visitor) const;

 private:
  struct Range {
    double low = std::numeric_limits<double>::infinity();
    double high = -std::numeric_limits<double>::infinity();

    void include(double x) { *this = {std::min(low, x), std::max(high, x)}; }
  };

  struct State {
    Index count = 0;
    long double sum = 0;
    double loop = 0;  // before the step is applied
  };

  struct Checkpoint {
    State start;
    Range sums;
    Range loops;
  };

  template <class F>
  void advance(State& partial, const Chunk& chunk, const F& after_each) const;
  void resume(State partial, Index end, const Visitor& visitor) const;

  Terms& terms_;
  Index output_;
  Method method_;
  double step_ = 1;  // An integral's loop adds the integrand, and multiplies by this at the end.
  std::vector<Checkpoint> checkpoints_;  // one for each chunk
};

}  // namespace miniapp::judge
