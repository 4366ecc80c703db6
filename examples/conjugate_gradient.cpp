// Conjugate gradients for diffusion through an uneven cube, on 1, 2, 3 and 4 ranks. With samesum
// every iterate has the same bits on any number of ranks. With plain loops it does not.
//
// This is Chronopoulos and Gear's form, whose two dot products share one collective. The only other
// is the check with which a matvec makes sure that no rank has wrong arguments.

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstdio>
#include <vector>

#include <samesum/mpi/reduce.hpp>
#include <samesum/mpi/sparse.hpp>

namespace {

using Host = Kokkos::DefaultHostExecutionSpace;
using Vector = Kokkos::View<double*, Host>;
using Dots = std::array<double, 2>;

constexpr int side = 64;
constexpr int plane = side * side;
constexpr int iterations = 80;

/// A number in [0, 1) that has no pattern.
double noise(int i) {
  const std::uint64_t bits = static_cast<std::uint64_t>(i) * static_cast<std::uint64_t>(i + 7);
  return static_cast<double>(bits * 0x9e3779b97f4a7c15 >> 11) * 0x1p-53;
}

/// A rank's planes of the matrix, as compressed rows with global columns.
struct Slab {
  Slab(MPI_Comm all, int rank, int ranks)
      : comm(all),
        below(rank > 0 ? rank - 1 : MPI_PROC_NULL),
        above(rank + 1 < ranks ? rank + 1 : MPI_PROC_NULL),
        first(side * rank / ranks * plane),
        count(side * (rank + 1) / ranks * plane - first),
        starts("starts", count + 1),
        columns("columns", 7 * count),
        values("values", 7 * count) {
    int e = 0;
    for (int row = first; row < first + count; ++row) {
      double diagonal = 0.5;
      for (const int step : {-plane, -side, -1, 1, side, plane}) {
        if (row / std::abs(step) % side == (step < 0 ? 0 : side - 1)) continue;
        columns(e) = row + step;
        values(e) = -0.5 - noise(2 * row + step);
        diagonal -= values(e++);
      }
      columns(e) = row;
      values(e++) = diagonal;
      starts(row - first + 1) = e;
    }
  }

  MPI_Comm comm;
  int below;
  int above;
  int first;
  int count;
  Kokkos::View<int*, Host> starts;
  Kokkos::View<int*, Host> columns;
  Vector values;
};

// Each of these sets w = A r, and returns r.r and r.w.

struct Reproducible {
  explicit Reproducible(const Slab& slab)
      : comm(slab.comm), a(slab.comm, Host(), slab.count, slab.starts, slab.columns, slab.values) {}

  Dots operator()(const Vector& r, const Vector& w) const {
    samesum::mpi::matvec(Host(), a, r, w);
    const samesum::Field field(r);
    return samesum::mpi::sums(comm, Host(), std::array{field.weighted(r), field.weighted(w)});
  }

  MPI_Comm comm;
  samesum::mpi::SparseMatrix<double> a;
};

struct Plain {
  /// There is room for a plane on each side of r.
  Dots operator()(const Vector& r, const Vector& w) const {
    double* const x = r.data();
    MPI_Sendrecv(x + a.count - plane, plane, MPI_DOUBLE, a.above, 0, x - plane, plane, MPI_DOUBLE,
                 a.below, 0, a.comm, MPI_STATUS_IGNORE);
    MPI_Sendrecv(x, plane, MPI_DOUBLE, a.below, 0, x + a.count, plane, MPI_DOUBLE, a.above, 0,
                 a.comm, MPI_STATUS_IGNORE);
    double rr = 0;
    double rw = 0;
    for (int i = 0; i < a.count; ++i) {
      double sum = 0;
      for (int e = a.starts(i); e < a.starts(i + 1); ++e)
        sum += a.values(e) * x[a.columns(e) - a.first];
      w(i) = sum;
      rr += x[i] * x[i];
      rw += x[i] * sum;
    }
    Dots dots{rr, rw};
    MPI_Allreduce(MPI_IN_PLACE, dots.data(), 2, MPI_DOUBLE, MPI_SUM, a.comm);
    return dots;
  }

  const Slab& a;
};

struct Solve {
  std::vector<std::uint64_t> iterates;  // a fingerprint of each
  double residual = 0;
  double seconds = 0;  // of the median iteration
};

template <class Multiply>
Solve solve(const Slab& slab, const Multiply& multiply) {
  const Vector with_halo("r", slab.count + 2 * plane);
  const Vector r(with_halo, std::pair(plane, plane + slab.count));
  const Vector x("x", slab.count);
  const Vector p("p", slab.count);
  const Vector w("A r", slab.count);
  const Vector s("A p", slab.count);
  for (int i = 0; i < slab.count; ++i) r(i) = noise(slab.first + i) - 0.5;

  Solve result;
  std::vector<double> times;
  double alpha = 1;
  samesum::mpi::traffic() = {};
  for (int iteration = 0; iteration < iterations; ++iteration) {
    const double start = MPI_Wtime();
    const auto [rr, rw] = multiply(r, w);
    const double beta = iteration > 0 ? rr / result.residual : 0;
    alpha = rr / (rw - beta * rr / alpha);
    result.residual = rr;
    for (int i = 0; i < slab.count; ++i) {
      p(i) = r(i) + beta * p(i);
      s(i) = w(i) + beta * s(i);
      x(i) += alpha * p(i);
      r(i) -= alpha * s(i);
    }
    times.push_back(MPI_Wtime() - start);
    std::uint64_t& fingerprint = result.iterates.emplace_back();
    for (int i = 0; i < slab.count; ++i)
      fingerprint += std::bit_cast<std::uint64_t>(x(i)) * (2 * (slab.first + i) + 1);
  }
  MPI_Allreduce(MPI_IN_PLACE, result.iterates.data(), iterations, MPI_UINT64_T, MPI_SUM, slab.comm);
  std::sort(times.begin(), times.end());
  result.seconds = times[iterations / 2];
  return result;
}

/// On rank 0, whether both converged, and only samesum kept the iterates of one rank.
bool same_on_all_counts(int rank, int all_ranks) {
  std::array<Solve, 2> alone;
  bool holds = true;
  for (int ranks = 1; ranks <= std::min(all_ranks, 4); ++ranks) {
    MPI_Comm comm = MPI_COMM_NULL;
    MPI_Comm_split(MPI_COMM_WORLD, rank < ranks ? 0 : MPI_UNDEFINED, rank, &comm);
    if (comm == MPI_COMM_NULL) continue;
    const Slab slab(comm, rank, ranks);
    const Solve plain = solve(slab, Plain{slab});
    const Solve ours = solve(slab, Reproducible(slab));
    MPI_Comm_free(&comm);
    if (rank != 0) continue;
    if (ranks == 1) alone = {ours, plain};
    const bool is_same = ours.iterates == alone[0].iterates;
    const bool is_plain_same = plain.iterates == alone[1].iterates;
    const samesum::Index halos = ranks > 1 ? iterations : 0;
    const double collectives =
        static_cast<double>(samesum::mpi::traffic().calls - halos) / iterations;
    std::printf(
        "%d ranks: r.r = %.17g, %s iterates (plain: %s), %g collectives an iteration, "
        "%.2f times the plain solver's time\n",
        ranks, ours.residual, is_same ? "the same" : "different",
        is_plain_same ? "the same" : "different", collectives, ours.seconds / plain.seconds);
    holds = holds && is_same && is_plain_same == (ranks == 1) && collectives <= 2 &&
            ours.residual < 1e-15 && plain.residual < 1e-15;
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
