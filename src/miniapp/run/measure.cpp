#include "miniapp/run/measure.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "miniapp/kernels/runtime.hpp"
#include "miniapp/run/memory.hpp"

namespace miniapp {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

/// The errors of the elements that one rank owns.
struct Errors {
  struct Worst {
    double ulps = -1;
    Index index = 0;
    double error = 0;
    double limit = 0;
  };

  /// The first two count elements. The others are sums over those whose exact value is finite.
  enum Total { broken, overflowed, errors, limits, sizes, magnitudes, kinds };
  /// Each total is kept again at this scale, where no sum of finite numbers overflows.
  static constexpr double shrinking = 0x1p-64;

  Worst worst;  // the first of the elements with the most ulps
  double largest_share = 0;
  std::array<double, std::size_t{2} * kinds> totals{};

  /// Elements come in rising order, here and in `append`.
  void add(Index at, const judge::Assessment& found, double exact, double magnitude,
           const judge::Format& format) {
    using Outcome = judge::Assessment::Outcome;
    const double ulps = std::isinf(found.error) ? found.error : found.error / format.ulp(exact);
    if (ulps > worst.ulps) worst = {ulps, at, found.error, found.limit};
    if (found.outcome != Outcome::within)
      ++totals[found.outcome == Outcome::beyond ? broken : overflowed];
    if (found.outcome != Outcome::overflowed && found.error > largest_share * found.limit)
      largest_share = found.error / found.limit;
    if (!std::isfinite(exact)) return;
    for (const auto& [kind, size] : {std::pair(errors, found.error),
                                     {limits, found.limit},
                                     {sizes, std::abs(exact)},
                                     {magnitudes, std::abs(magnitude)}}) {
      totals[kind] += size;
      totals[kinds + kind] += size * shrinking;
    }
  }

  void append(const Errors& later) {
    if (later.worst.ulps > worst.ulps) worst = later.worst;
    largest_share = std::max(largest_share, later.largest_share);
    for (std::size_t i = 0; i < totals.size(); ++i) totals[i] += later.totals[i];
  }
};

/// Of `count` elements from `first` on, in row-major order. Fills `bounds` unless it is null.
template <class T>
Errors errors_in(const Tensor& result, const Reference& reference,
                 const judge::Tolerance& tolerance, Index first, Index count, double* bounds) {
  const judge::Format format = judge::Format::of(result.precision);
  const T* const exact = reference.exact.data<T>();
  const T* const magnitude = reference.magnitude.data<T>();
  Errors errors;
  reference.exact.for_each_run(
      first, count, [&](Index offset, Index run, Triple at, std::size_t axis) {
        const T* value = &result.at<T>(at[0], at[1], at[2]);
        Index index = result.block.index_of(at[0], at[1], at[2]);
        const Index step = axis == 2 ? 1 : result.block.whole[2];
        for (Index i = offset; i < offset + run;
             ++i, index += step, value += result.strides[axis]) {
          const judge::Assessment found = tolerance.assess(*value, exact[i], magnitude[i]);
          errors.add(index, found, exact[i], magnitude[i], format);
          if (bounds == nullptr) continue;
          bounds[i] = found.limit;
          if (found.outcome == judge::Assessment::Outcome::overflowed) bounds[i] = infinity;
        }
      });
  return errors;
}

double ratio(double part, double whole) { return part == 0 ? 0 : part / whole; }

void record_errors(const Group& group, const Problem& problem, const Errors& mine, Record& record) {
  const double ulps = group.max(mine.worst.ulps);
  const double index =
      group.min(mine.worst.ulps == ulps ? static_cast<double>(mine.worst.index) : infinity);
  const bool is_mine = mine.worst.ulps == ulps && static_cast<double>(mine.worst.index) == index;
  const std::vector<double> most = group.each(
      {is_mine ? mine.worst.error : 0, is_mine ? mine.worst.limit : 0, mine.largest_share},
      MPI_MAX);
  const std::vector<double> totals = group.each({mine.totals.begin(), mine.totals.end()}, MPI_SUM);
  const auto over_sizes = [&](std::size_t kind) {
    const std::size_t scale =
        std::isinf(totals[kind] + totals[Errors::sizes]) ? std::size_t{Errors::kinds} : 0;
    return ratio(totals[scale + kind], totals[scale + Errors::sizes]);
  };
  record.set(of_case::max_ulps, std::max(ulps, 0.0));
  if (!problem.result_shape().empty() && ulps >= 0)
    record.set(of_case::worst_at,
               coordinates_of(static_cast<Index>(index), problem.result_shape()));
  record.set(of_case::error, most[0]);
  record.set(of_case::bound, most[1]);
  record.set(of_case::bound_share, ratio(most[0], most[1]));
  record.set(of_case::max_bound_share, most[2]);
  record.set(of_case::broke_bound, static_cast<Index>(totals[Errors::broken]));
  record.set(of_case::overflowed, static_cast<Index>(totals[Errors::overflowed]));
  record.set(of_case::relative_error, over_sizes(Errors::errors));
  record.set(of_case::relative_bound, over_sizes(Errors::limits));
  record.set(of_case::condition,
             totals[Errors::magnitudes] == 0 ? 1 : over_sizes(Errors::magnitudes));
}

void verify(const Trial& trial, const Case& task, const Reference& reference, const Tensor& result,
            Measurement& out) {
  const Region region("verify");
  const Problem& problem = trial.problem();
  const judge::Tolerance tolerance =
      task.mode == Mode::exact ? judge::Tolerance::none(problem)
                               : judge::Tolerance(problem, judge::Format::of(problem.precision),
                                                  error_bound(task.mode, problem),
                                                  reference.extremes, !is_reproducible(task.mode));
  // `compare` needs each element's bound where the bits may differ.
  double* bounds = nullptr;
  if (task.store && !is_reproducible(task.mode)) {
    trial.group().together([&] {
      bounds = (out.arrays["result_bound"] = allocate("bounds", result.block, Precision::f64))
                   .data<double>();
    });
  }
  const Index size = trial.share().owns_result ? result.block.size() : 0;
  std::vector<Errors> pieces(static_cast<std::size_t>(size / usual_piece + 1));
  on_host_threads(size, usual_piece, [&](Index first, Index count) {
    with_precision(problem.precision, [&]<class T>(T) {
      pieces[static_cast<std::size_t>(first / usual_piece)] =
          errors_in<T>(result, reference, tolerance, first, count, bounds);
    });
  });
  Errors errors;
  for (const Errors& piece : pieces) errors.append(piece);
  record_errors(trial.group(), problem, errors, out.record);
  out.record.set(of_case::exact_digest, to_hex(reference.digest));
  if (const std::optional<double> truth = out.record[of_case::integral])
    out.record.set(of_case::method_error, reference.exact.value() - *truth);
}

void record_timings(const Trial& trial, const Case& task, const std::vector<Timing>& timings,
                    Record& record) {
  const Group& group = trial.group();
  for (const Timing& timing : timings) {
    record.series["seconds"].push_back(timing.seconds);
    record.series["communication_seconds"].push_back(timing.communication_seconds);
  }
  record.set(of_case::ranks, Index{group.size()});
  record.set(of_case::threads, static_cast<Index>(group.max(threads_of(task.backend))));
  record.set(of_case::messages, timings.back().messages);
  record.set(of_case::message_bytes, timings.back().bytes);
  record.set(of_case::peak_bytes, static_cast<Index>(group.max(static_cast<double>(peak_bytes()))));
  const Problem& problem = trial.problem();
  if (has_products(problem.kernel) && writes_array(problem.kernel) && is_reproducible(task.mode)) {
    record.set(of_case::fallback_share,
               ratio(static_cast<double>(timings.back().fallbacks),
                     static_cast<double>(size_of(problem.result_shape()))));
  }
  if (is_device(task.backend)) {
    record.set(of_case::upload_seconds, group.max(trial.upload_seconds()));
    record.set(of_case::download_seconds, group.max(trial.download_seconds()));
  }
}

void record_work(const Problem& problem, Record& record) {
  const auto size = [](const Triple& extents) { return static_cast<double>(size_of(extents)); };
  const auto set = [&](double work, const char* rate_unit) {
    record.set(of_case::work, work);
    record.set(of_case::rate_unit, rate_unit);
  };
  const double terms = problem.a.sparse
                           ? size(problem.a_extents())
                           : size(problem.result_extents()) * static_cast<double>(problem.terms());
  switch (problem.info().work) {
    case Work::points:
      return set(terms, "Gpoint/s");
    case Work::flops:
      return set(2 * terms, "GFLOP/s");
    case Work::bytes:
      return set(
          (size(problem.a_extents()) + size(problem.b_extents())) * bytes_of(problem.precision),
          "GB/s");
  }
}

}  // namespace

Record describe(const Case& task) {
  const Problem& problem = *task.problem;
  Record record;
  record.set(of_case::kernel, name_of(problem.kernel));
  record.set(of_case::sum, name_of(task.mode));
  record.set(of_case::precision, name_of(problem.precision));
  record.set(of_case::backend, name_of(task.backend));
  record.set(of_case::layout, name_of(task.layout));
  record.set(of_case::reproducible, Index{is_reproducible(task.mode) ? 1 : 0});
  record.set(of_case::problem, problem.description());
  record.set(of_case::data, problem.data());
  record.set(of_case::sizes, problem.sizes());
  record.set(of_case::terms, problem.terms());
  record.set(of_case::n, problem.n);
  if (writes_array(problem.kernel)) record.set(of_case::m, problem.m);
  if (problem.info().takes("k")) record.set(of_case::k, problem.k);
  if (has_axis(problem.kernel)) record.set(of_case::axis, static_cast<Index>(problem.axis));
  if (problem.a.sparse) record.set(of_case::entries, problem.size(Extent::entries));
  if (problem.batch) record.set(of_case::batch, *problem.batch);
  if (!problem.integral) record.set(of_case::seed, static_cast<Index>(problem.seed));
  if (problem.integral && problem.integral->true_value)
    record.set(of_case::integral, *problem.integral->true_value);
  record_work(problem, record);
  return record;
}

Measurement measure(Trial& trial, const Case& task, const std::vector<Timing>& timings,
                    const Reference* reference) {
  const Problem& problem = trial.problem();
  Measurement out{describe(task), {}, trial.share().owns_result};
  const Tensor result = trial.result();
  out.record.set(of_case::digest, to_hex(trial.digest_of_result(result)));
  out.record.set(of_case::problem_digest, to_hex(trial.problem_digest()));
  // Rank 0 holds a scalar, and its record is the one that is kept.
  if (problem.result_shape().empty() && result.block.size() > 0)
    out.record.set(of_case::value, result.value());
  if (const std::optional<double> truth = out.record[of_case::integral])
    out.record.set(of_case::total_error, result.value() - *truth);
  if (task.store) out.arrays["result"] = result;
  if (task.verify) verify(trial, task, *reference, result, out);
  record_timings(trial, task, timings, out.record);
  return out;
}

}  // namespace miniapp
