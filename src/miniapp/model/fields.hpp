#pragma once
// Every attribute of the result file, with its stored name and type. docs/results.md says what they
// mean. A field that is added later must be optional, since earlier files do not have it.

#include <string>

#include "miniapp/model/attributes.hpp"

namespace miniapp::of_run {
inline Schema schema;
inline const Required<Index> format_version{schema, "format_version"};
inline const Required<Index> complete{schema, "complete"};
inline const Required<Index> cases{schema, "cases"};
inline const Required<Index> writer{schema, "writer"};
inline const Required<std::string> cases_digest{schema, "cases_digest"};
inline const Required<std::string> deck{schema, "deck"};
inline const Required<std::string> command{schema, "command"};
// The build and the machine.
inline const Required<std::string> version{schema, "version"};
inline const Required<std::string> commit{schema, "commit"};
inline const Required<std::string> compiler{schema, "compiler"};
inline const Required<std::string> flags{schema, "flags"};
inline const Required<Index> simd_bytes{schema, "simd_bytes"};
inline const Required<std::string> kokkos_version{schema, "kokkos_version"};
inline const Required<std::string> mpi_version{schema, "mpi_version"};
inline const Required<std::string> hdf5_version{schema, "hdf5_version"};
inline const Required<std::string> hosts{schema, "hosts"};
inline const Required<std::string> cpu{schema, "cpu"};
inline const Optional<std::string> gpu{schema, "gpu"};
inline const Required<Index> ranks{schema, "ranks"};
inline const Required<std::string> time{schema, "time"};
inline const Optional<std::string> blas{schema, "blas"};
inline const Optional<std::string> study{schema, "study"};
// Of the suite.
inline const Optional<double> bandwidth{schema, "bandwidth"};
inline const Optional<double> gemm_rate_f32{schema, "gemm_rate_f32"};
inline const Optional<double> gemm_rate_f64{schema, "gemm_rate_f64"};
inline const Optional<std::string> slow_ranks{schema, "slow_ranks"};
}  // namespace miniapp::of_run

namespace miniapp::of_case {
inline Schema schema;
inline const Required<std::string> kernel{schema, "kernel"};
inline const Required<std::string> sum{schema, "sum"};
inline const Required<std::string> precision{schema, "precision"};
inline const Required<std::string> backend{schema, "backend"};
inline const Required<std::string> layout{schema, "layout"};
inline const Required<Index> reproducible{schema, "reproducible"};
inline const Required<Index> ranks{schema, "ranks"};
inline const Required<Index> threads{schema, "threads"};
// The problem.
inline const Required<std::string> problem{schema, "problem"};
inline const Required<std::string> data{schema, "data"};
inline const Required<std::string> sizes{schema, "sizes"};
inline const Required<std::string> problem_digest{schema, "problem_digest"};
inline const Required<Index> terms{schema, "terms"};
inline const Required<Index> n{schema, "n"};
inline const Optional<Index> m{schema, "m"};
inline const Optional<Index> k{schema, "k"};
inline const Optional<Index> batch{schema, "batch"};
inline const Optional<Index> axis{schema, "axis"};
inline const Optional<Index> entries{schema, "entries"};
inline const Optional<Index> seed{schema, "seed"};
inline const Optional<double> integral{schema, "integral"};
// The result and its cost.
inline const Required<std::string> digest{schema, "digest"};
inline const Optional<double> value{schema, "value"};
inline const Optional<double> total_error{schema, "total_error"};
inline const Required<double> work{schema, "work"};
inline const Required<std::string> rate_unit{schema, "rate_unit"};
inline const Required<Index> messages{schema, "messages"};
inline const Required<Index> message_bytes{schema, "message_bytes"};
inline const Required<Index> peak_bytes{schema, "peak_bytes"};
inline const Optional<double> fallback_share{schema, "fallback_share"};
inline const Optional<double> upload_seconds{schema, "upload_seconds"};
inline const Optional<double> download_seconds{schema, "download_seconds"};
// With `verify`.
inline const Optional<std::string> exact_digest{schema, "exact_digest"};
inline const Optional<double> max_ulps{schema, "max_ulps"};
inline const Optional<Shape> worst_at{schema, "worst_at"};
inline const Optional<double> error{schema, "error"};
inline const Optional<double> bound{schema, "bound"};
inline const Optional<double> bound_share{schema, "bound_share"};
inline const Optional<double> max_bound_share{schema, "max_bound_share"};
inline const Optional<Index> broke_bound{schema, "broke_bound"};
inline const Optional<Index> overflowed{schema, "overflowed"};
inline const Optional<double> condition{schema, "condition"};
inline const Optional<double> relative_error{schema, "relative_error"};
inline const Optional<double> relative_bound{schema, "relative_bound"};
inline const Optional<double> method_error{schema, "method_error"};
// In an experiment.
inline const Optional<double> ratio{schema, "ratio"};
inline const Optional<double> ratio_low{schema, "ratio_low"};
inline const Optional<double> ratio_high{schema, "ratio_high"};
inline const Optional<std::string> finding{schema, "finding"};
inline const Optional<std::string> missing_sensors{schema, "missing_sensors"};
}  // namespace miniapp::of_case

namespace miniapp::of_verdict {
inline Schema schema;
inline const Required<std::string> result{schema, "result"};
inline const Required<std::string> verdict{schema, "verdict"};
inline const Required<Shape> counts{schema, "counts"};
inline const Required<std::string> problem{schema, "problem"};
inline const Required<Index> first_case{schema, "first_case"};
inline const Required<Index> last_case{schema, "last_case"};
inline const Required<std::string> causes{schema, "causes"};
inline const Required<std::string> notes{schema, "notes"};
inline const Optional<Shape> worst_at{schema, "worst_at"};
inline const Optional<double> worst_value{schema, "worst_value"};
inline const Optional<double> worst_exact{schema, "worst_exact"};
inline const Optional<double> worst_ulps{schema, "worst_ulps"};
}  // namespace miniapp::of_verdict
