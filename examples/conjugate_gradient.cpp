// Conjugate gradients on a tridiagonal system, on 1, 2, ... ranks. With samesum::mpi::dot every
// iterate has the same bits on any number of ranks. With MPI_Allreduce it does not.

#include <bit>
#include <cstdint>
#include <cstdio>
#include <functional>
#include <utility>
#include <vector>

#include <samesum/math/trigonometric.hpp>
#include <samesum/mpi/reduce.hpp>

namespace {

using Host = Kokkos::DefaultHostExecutionSpace;
using Vector = Kokkos::View<double*, Host>;
using Dot = std::function<double(MPI_Comm, const Vector&, const Vector&)>;

constexpr int unknowns = 10'000;
constexpr int iterations = 200;

double reproducible_dot(MPI_Comm comm, const Vector& x, const Vector& y) {
  return samesum::mpi::dot(comm, Host(), x, y);
}

double plain_dot(MPI_Comm comm, const Vector& x, const Vector& y) {
  double sum = 0;
  for (std::size_t i = 0; i < x.size(); ++i) sum += x(i) * y(i);
  MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_DOUBLE, MPI_SUM, comm);
  return sum;
}

/// q = A p, where A has 2.01 on its diagonal and -1 beside it.
void apply(MPI_Comm comm, int rank, int ranks, const Vector& p, const Vector& q) {
  const std::size_t last = p.size() - 1;
  const int left = rank > 0 ? rank - 1 : MPI_PROC_NULL;
  const int right = rank + 1 < ranks ? rank + 1 : MPI_PROC_NULL;
  double before = 0;
  double after = 0;
  MPI_Sendrecv(&p(last), 1, MPI_DOUBLE, right, 0, &before, 1, MPI_DOUBLE, left, 0, comm,
               MPI_STATUS_IGNORE);
  MPI_Sendrecv(&p(0), 1, MPI_DOUBLE, left, 0, &after, 1, MPI_DOUBLE, right, 0, comm,
               MPI_STATUS_IGNORE);
  for (std::size_t i = 0; i <= last; ++i)
    q(i) = 2.01 * p(i) - (i > 0 ? p(i - 1) : before) - (i < last ? p(i + 1) : after);
}

struct Solve {
  std::vector<std::uint64_t> iterates;  // a fingerprint of each
  double residual;
};

Solve solve(MPI_Comm comm, int rank, int ranks, const Dot& dot) {
  const samesum::Range mine = samesum::Range{0, unknowns}.share(rank, ranks);
  const auto size = static_cast<std::size_t>(mine.count);
  const auto first = static_cast<std::size_t>(mine.first);
  const Vector x("x", size);
  const Vector r("r", size);
  const Vector p("p", size);
  const Vector q("q", size);
  for (std::size_t i = 0; i < size; ++i)
    p(i) = r(i) = samesum::math::sin(static_cast<double>((first + i) * (first + i)));

  Solve result{{}, dot(comm, r, r)};
  for (int iteration = 0; iteration < iterations; ++iteration) {
    apply(comm, rank, ranks, p, q);
    const double alpha = result.residual / dot(comm, p, q);
    std::uint64_t fingerprint = 0;
    for (std::size_t i = 0; i < size; ++i) {
      x(i) += alpha * p(i);
      r(i) -= alpha * q(i);
      fingerprint += std::bit_cast<std::uint64_t>(x(i)) * (2 * (first + i) + 1);
    }
    MPI_Allreduce(MPI_IN_PLACE, &fingerprint, 1, MPI_UINT64_T, MPI_SUM, comm);
    result.iterates.push_back(fingerprint);
    const double previous = std::exchange(result.residual, dot(comm, r, r));
    for (std::size_t i = 0; i < size; ++i) p(i) = r(i) + result.residual / previous * p(i);
  }
  return result;
}

/// On rank 0, whether every rank count gave the iterates of one rank, and converged.
bool same_on_all_counts(const char* name, const Dot& dot, int rank, int all_ranks) {
  Solve alone;
  bool all_same = true;
  for (int ranks = 1; ranks <= all_ranks; ++ranks) {
    MPI_Comm comm = MPI_COMM_NULL;
    MPI_Comm_split(MPI_COMM_WORLD, rank < ranks ? 0 : MPI_UNDEFINED, rank, &comm);
    if (comm == MPI_COMM_NULL) continue;
    const Solve result = solve(comm, rank, ranks, dot);
    MPI_Comm_free(&comm);
    if (rank != 0) continue;
    if (ranks == 1) alone = result;
    const bool is_same = result.iterates == alone.iterates;
    std::printf("%-8s %d ranks: r.r = %.17g, %s iterates\n", name, ranks, result.residual,
                is_same ? "the same" : "different");
    all_same = all_same && is_same && result.residual < 1e-10;
  }
  return all_same;
}

}  // namespace

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape)
  MPI_Init(&argc, &argv);
  int rank = 0;
  int ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  Kokkos::initialize(argc, argv);
  const bool samesum_holds = same_on_all_counts("samesum", reproducible_dot, rank, ranks);
  const bool plain_holds = same_on_all_counts("plain", plain_dot, rank, ranks);
  Kokkos::finalize();
  MPI_Finalize();
  return rank != 0 || (samesum_holds && (ranks == 1 || !plain_holds)) ? 0 : 1;
}
