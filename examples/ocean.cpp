// An ocean-like model's diagnostics. The grid is cut into 2-D blocks with halos, and land holds
// NaN. Ten global sums and the zonal sums take one collective, and have the same bits on any number
// of ranks.

#include <cstdio>
#include <limits>
#include <vector>

#include <samesum/field.hpp>
#include <samesum/math/trigonometric.hpp>
#include <samesum/mpi/allreduce.hpp>
#include <samesum/mpi/grid.hpp>

namespace {

using samesum::Index;
using Host = Kokkos::DefaultHostExecutionSpace;
template <class T>
using Block = Kokkos::View<T**, Host>;

constexpr Index latitudes = 180;
constexpr Index longitudes = 360;
constexpr Index halo = 2;
constexpr std::size_t tracers = 10;

/// A rank's block of f(latitude, longitude), inside a halo of `outside`.
template <class T, class F>
auto interior_of(samesum::Range rows, samesum::Range columns, T outside, const F& f) {
  const Block<T> block("block", rows.count + 2 * halo, columns.count + 2 * halo);
  Kokkos::deep_copy(block, outside);
  for (Index i = 0; i < rows.count; ++i) {
    for (Index j = 0; j < columns.count; ++j)
      block(halo + i, halo + j) =
          f(static_cast<double>(rows.first + i), static_cast<double>(columns.first + j));
  }
  return Kokkos::subview(block, std::pair(halo, halo + rows.count),
                         std::pair(halo, halo + columns.count));
}

/// The tracers' totals, and then the first one's total at each latitude.
std::vector<double> diagnostics(MPI_Comm comm, int ranks) {
  using samesum::math::sin;
  const samesum::mpi::Grid grid(comm,
                                samesum::mpi::GridShape::for_gemm(ranks, latitudes, longitudes));
  const samesum::Range rows = grid.rows_of(latitudes);
  const samesum::Range columns = grid.columns_of(longitudes);
  constexpr double nan = std::numeric_limits<double>::quiet_NaN();
  const auto is_wet = [](double y, double x) { return sin(0.05 * x) * sin(0.08 * y) < 0.3; };
  const auto wet = interior_of(rows, columns, true, is_wet);
  const auto area = interior_of(rows, columns, nan,
                                [](double y, double) { return 1e10 * sin((y + 0.5) * 0.01745); });

  std::vector<samesum::ExactAccumulator<double>> sums(tracers + latitudes);
  for (std::size_t t = 0; t < tracers; ++t) {
    const auto tracer = interior_of(rows, columns, nan, [&](double y, double x) {
      return is_wet(y, x) ? sin(x * y + static_cast<double>(t)) : nan;
    });
    const auto field = samesum::Field(tracer).weighted(area).masked(wet);
    samesum::accumulate(Host(), field, sums[t]);
    if (t == 0) {
      samesum::accumulate_along(
          Host(), field, 1,
          {sums.data() + tracers + rows.first, static_cast<std::size_t>(rows.count)});
    }
  }
  std::vector<double> results(sums.size());
  samesum::mpi::traffic() = {};
  samesum::mpi::allreduce(comm, sums, std::span(results));
  return results;
}

/// On rank 0, whether every rank count gave the bits of one rank, in one collective.
bool same_on_all_counts(int rank, int all_ranks) {
  std::vector<double> alone;
  bool holds = true;
  for (int ranks = 1; ranks <= all_ranks; ++ranks) {
    MPI_Comm comm = MPI_COMM_NULL;
    MPI_Comm_split(MPI_COMM_WORLD, rank < ranks ? 0 : MPI_UNDEFINED, rank, &comm);
    if (comm == MPI_COMM_NULL) continue;
    const std::vector<double> results = diagnostics(comm, ranks);
    MPI_Comm_free(&comm);
    if (rank != 0) continue;
    if (ranks == 1) alone = results;
    const auto collectives = static_cast<int>(samesum::mpi::traffic().calls);
    std::printf("%d ranks: first tracer %.17g, at the equator %.17g, %s bits, %d collectives\n",
                ranks, results[0], results[tracers + latitudes / 2],
                results == alone ? "the same" : "different", collectives);
    holds = holds && results == alone && results[0] != 0 && collectives <= 1;
  }
  return holds;
}

}  // namespace

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape)
  MPI_Init(&argc, &argv);
  int rank = 0;
  int ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  Kokkos::initialize(argc, argv);
  const bool holds = same_on_all_counts(rank, ranks);
  Kokkos::finalize();
  MPI_Finalize();
  return holds ? 0 : 1;
}
