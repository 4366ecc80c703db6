#include "miniapp/run/trial.hpp"

#include <algorithm>
#include <atomic>
#include <bit>
#include <cmath>

#include <fmt/format.h>

#include "miniapp/arrays/load.hpp"
#include "miniapp/kernels/runtime.hpp"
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
  for (int operand = 0; operand < problem.operands(); ++operand)
    identity += " " + load_operand(operand);
  problem_digest_ = digest_of(identity);
}

/// Returns what identifies the operand's values.
std::string Trial::load_operand(int operand) {
  const Problem& problem = *problem_;
  const Operand& source = operand == 0 ? problem.a : problem.b;
  const Tensor& tensor = operand == 0 ? call_.a : call_.b;
  if (!source.array) {
    generate(call_.backend, problem, operand, tensor);
    return fmt::format("{} {} {}", patterns::info_of(source.pattern.index).name,
                       bits_of(source.pattern.parameter), problem.seed);
  }
  Index changed = 0;
  Digest digest = 0;
  group_.together([&] {
    const Tensor staged = host_twin(tensor);
    const arrays::Role role =
        arrays::role_of(problem.kernel, operand, problem.batch && !source.is_shared);
    const ForEachPiece loaders =
        call_.backend == Backend::serial ? on_this_thread : on_host_threads;
    changed =
        arrays::load(*source.array, arrays::place(*source.array, role).value(), staged, loaders);
    digest = digest_of(staged, on_host_threads);
    upload_seconds_ += seconds_for([&] { copy(staged, tensor); });
  });
  // Every row of a matvec's grid holds the same x, and ranks that work apart each hold the whole of
  // a shared operand. Only the first copy counts.
  const bool is_repeated =
      share_.is_joint ? operand == 1 && problem.kernel == Kernel::matvec : source.is_shared;
  const bool counts = !is_repeated || group_.rank() < share_.grid_columns;
  changed = group_.sum(counts ? changed : 0);
  if (changed > 0) {
    notes_.push_back(fmt::format("{}: converting to {} changed {} of its {}", source.array->label,
                                 name_of(problem.precision), changed,
                                 counted(size_of(source.array->shape), "value")));
  }
  return to_hex(group_.sum(counts ? digest : 0));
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

void Trial::warm_up(Mode mode) {
  // A call of microseconds gets quicker for hundreds of turns, as caches and predictors settle.
  constexpr double enough_seconds = 4e-3;
  constexpr int enough_calls = 1000;
  double spent = 0;
  for (int calls = 0; calls < enough_calls && spent < enough_seconds; ++calls)
    spent += group_.max(seconds_for([&] { run(mode); }));
}

Tensor Trial::result() {
  Tensor block = host_twin(call_.result);
  download_seconds_ = seconds_for([&] { copy(call_.result, block); });
  return block;
}

Digest Trial::digest_of_result(const Tensor& block) const {
  return group_.sum(share_.owns_result ? digest_of(block, on_host_threads) : 0);
}

Tensor Trial::run_for_reference(Call call, Mode mode, const char* label) const {
  call.mode = mode;
  group_.together([&] {
    call.result =
        allocate(label, share_.result, problem_->precision, Layout::right, call.result.on_device);
  });
  execute(call);
  return on_host(call.result);
}

Reference Trial::compute_reference() {
  const Region region("reference");
  constexpr double unknown = std::numeric_limits<double>::infinity();
  Reference reference{run_for_reference(call_, Mode::exact, "exact"), {}, {unknown, unknown}, 0};
  reference.digest = digest_of_result(reference.exact);
  if (problem_->integral) {
    Integral of_magnitude = *problem_->integral;
    of_magnitude.integrand.program.push_back({Operation::abs});
    Call call = call_;
    set_integral(call, of_magnitude);
    reference.magnitude = run_for_reference(call, Mode::pairwise, "magnitude");
    return reference;
  }
  without_signs(
      call_, [&] { reference.magnitude = run_for_reference(call_, Mode::pairwise, "magnitude"); });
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
  if (problem_->integral) return {std::numeric_limits<double>::infinity(), 0};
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
