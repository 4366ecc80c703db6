#include "miniapp/run/trial.hpp"

#include <algorithm>
#include <atomic>
#include <bit>
#include <cmath>

#include <fmt/format.h>

#include "miniapp/arrays/load.hpp"
#include "miniapp/kernels/runtime.hpp"
#include "miniapp/model/record.hpp"
#include "miniapp/patterns/info.hpp"

namespace miniapp {
namespace {

template <class F>
double seconds_for(const F& f) {
  const double start = MPI_Wtime();
  f();
  return MPI_Wtime() - start;
}

/// Identities are stored, and versions of fmt write some numbers differently.
std::string bits_of(double value) { return to_hex(std::bit_cast<Digest>(value)); }

/// Spacing and spelling do not matter, since this is the compiled form.
std::string identity_of(const Integral& integral) {
  std::string text = bits_of(integral.from.f64) + " " + bits_of(integral.to.f64);
  for (const Instruction& step : integral.integrand.program) {
    text += fmt::format(" {} {} {} {}", static_cast<int>(step.operation), step.slot,
                        step.other_slot, bits_of(step.constant.f64));
  }
  return text;
}

}  // namespace

Trial::Trial(const Group& group, const Problem& problem, Backend backend, Layout layout)
    : group_(group), problem_(&problem), share_(share_of(problem, group.rank(), group.size())) {
  group.together([&] {
    call_ = allocate_call(backend, problem, layout, {share_.a, share_.b, share_.result});
  });
  if (share_.is_joint) call_.partition = &partition_.emplace(group.comm(), share_);
  load(problem);
}

void Trial::load(const Problem& problem) {
  const Region region("load");
  problem_ = &problem;
  notes_.clear();
  upload_seconds_ = 0;
  std::string identity =
      fmt::format("{} {} {} {}", name_of(problem.kernel), name_of(problem.precision),
                  to_string(problem.result_shape()), problem.terms());
  if (problem.integral) identity += identity_of(*problem.integral);
  if (has_axis(problem.kernel)) identity += fmt::format(" axis {}", problem.axis);
  for (int operand = 0; operand < problem.operands(); ++operand)
    identity += " " + load_operand(operand);
  problem_digest_ = digest_of(identity);
}

/// Returns what identifies the operand's values.
std::string Trial::load_operand(int operand) {
  const Problem& problem = *problem_;
  const Operand& source = problem.operand(operand);
  const Tensor& tensor = operand == 0 ? call_.a : call_.b;
  if (!source.array && !source.sparse) {
    generate(call_.backend, problem, operand, tensor);
    return fmt::format("{} {} {}", patterns::info_of(source.pattern.index).name,
                       bits_of(source.pattern.parameter), problem.seed);
  }
  Loaded loaded;
  group_.together([&] {
    const Tensor staged = host_twin(tensor);
    if (source.sparse) {
      loaded = load_sparse(call_, *source.sparse, staged);
    } else {
      const Placement placement =
          arrays::place(*source.array, problem, operand, problem.batch && !source.is_shared)
              .value();
      const ForEachPiece loaders =
          call_.backend == Backend::serial ? on_this_thread : on_host_threads;
      loaded.changed = arrays::load(*source.array, placement, staged, loaders);
      loaded.digest = digest_of(staged, on_host_threads);
    }
    upload_seconds_ += seconds_for([&] { copy(staged, tensor); });
  });
  if (!share_.owns_operand[operand]) loaded = {};
  if (const Index changed = group_.sum(loaded.changed); changed > 0) {
    notes_.push_back(fmt::format("{}: converting to {} changed {} of its {}", source.array->label,
                                 name_of(problem.precision), changed,
                                 counted(size_of(tensor.block.whole), "value")));
  }
  return to_hex(group_.sum(loaded.digest));
}

Timing Trial::run(Mode mode) {
  call_.mode = mode;
  group_.barrier();
  const Traffic before = traffic_so_far();
  Index fallbacks = 0;
  const double seconds = seconds_for([&] { fallbacks = execute(call_); });
  const Traffic after = traffic_so_far();
  const double slowest = group_.max(seconds);
  std::vector<double> traffic{after.seconds - before.seconds,
                              static_cast<double>(after.calls - before.calls),
                              static_cast<double>(after.bytes - before.bytes)};
  traffic =
      group_.each(seconds == slowest ? traffic : std::vector<double>(traffic.size()), MPI_MAX);
  return {slowest, traffic[0], static_cast<Index>(traffic[1]), static_cast<Index>(traffic[2]),
          group_.sum(share_.owns_result ? fallbacks : 0)};
}

Timing Trial::run_for(Mode mode, double seconds, Index most_calls) {
  std::vector<double> times;
  Timing last{};
  do {
    seconds -= group_.max(seconds_for([&] { last = run(mode); }));
    times.push_back(last.seconds);
  } while (seconds > 0 && std::ssize(times) < most_calls);
  last.seconds = median_of(times);
  return last;
}

Tensor Trial::result() {
  Tensor block = host_twin(call_.result);
  download_seconds_ = seconds_for([&] { copy(call_.result, block); });
  return block;
}

Digest Trial::digest_of_result(const Tensor& block) const {
  return group_.sum(share_.owns_result ? digest_of(block, on_host_threads) : 0);
}

Tensor Trial::run_for_reference(Call& call, Mode mode, const char* label) const {
  call.mode = mode;
  group_.together([&] {
    call.result =
        allocate(label, share_.result, problem_->precision, Layout::right, call.result.on_device);
  });
  execute(call);
  return on_host(call.result);
}

/// The problem in pairwise mode on its terms' magnitudes.
Tensor Trial::magnitudes() const {
  Call call = call_;
  call.plan.reset();
  Integral of_magnitude;
  if (problem_->integral) {
    of_magnitude = *problem_->integral;
    of_magnitude.integrand.program.push_back({Operation::abs});
    set_integral(call, of_magnitude);
  }
  Tensor sums;
  without_signs(call_, [&] { sums = run_for_reference(call, Mode::pairwise, "magnitude"); });
  return sums;
}

Reference Trial::compute_reference() {
  const Region region("reference");
  constexpr double unknown = std::numeric_limits<double>::infinity();
  Reference reference{{}, magnitudes(), {unknown, unknown}, 0};
  Call exact = call_;
  reference.exact = run_for_reference(exact, Mode::exact, "exact");
  call_.plan = exact.plan;
  reference.digest = digest_of_result(reference.exact);
  if (problem_->integral) return reference;
  // Only where the magnitudes say nothing is it worth another pass over the operands.
  std::atomic<bool> all_finite = true;
  on_host_threads(share_.result.size(), usual_piece, [&](Index first, Index count) {
    for (Index i = first; i < first + count; ++i) {
      if (!std::isfinite(reference.magnitude.value(i))) all_finite = false;
    }
  });
  if (group_.any(!all_finite)) reference.extremes = extremes();
  return reference;
}

judge::Extremes Trial::extremes() const {
  const auto largest_in = [&](const Tensor& operand) {
    const Tensor values = on_host(operand);
    double largest = 0;
    for (Index i = 0; i < values.block.size(); ++i) {
      if (std::isfinite(values.value(i))) largest = std::max(largest, std::abs(values.value(i)));
    }
    return group_.max(largest);
  };
  return {largest_in(call_.a), largest_in(call_.b)};
}

}  // namespace miniapp
