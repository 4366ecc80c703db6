// The library's collectives beside plain MPI. Run it under mpirun. Each line is a name, the time
// over the yardstick's, and that time in microseconds.

#include <algorithm>
#include <cstdio>
#include <functional>
#include <random>
#include <string>
#include <vector>

#include <cblas.h>

#include "samesum/mpi/allreduce.hpp"
#include "samesum/mpi/reduce.hpp"

namespace {

using samesum::Index;
using Host = Kokkos::DefaultHostExecutionSpace;
using Work = std::function<void()>;

/// The mean time of a call, on the slowest rank.
double seconds_for(const Work& work, int calls) {
  MPI_Barrier(MPI_COMM_WORLD);
  const double start = MPI_Wtime();
  for (int call = 0; call < calls; ++call) work();
  double seconds = (MPI_Wtime() - start) / calls;
  MPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  return seconds;
}

/// The two take turns, and the turn with the median ratio is printed.
void time_beside(int rank, const std::string& name, const Work& ours, const Work& yardstick) {
  ours();
  const int calls = std::max(static_cast<int>(5e-4 / seconds_for(yardstick, 9)), 1);
  std::vector<std::pair<double, double>> turns(31);
  for (auto& [ratio, seconds] : turns) {
    seconds = seconds_for(yardstick, calls);
    ratio = seconds_for(ours, calls) / seconds;
  }
  std::sort(turns.begin(), turns.end());
  const auto [ratio, seconds] = turns[turns.size() / 2];
  if (rank == 0) std::printf("%-32s %6.2f %10.2f\n", name.c_str(), ratio, 1e6 * seconds);
}

Kokkos::View<double*, Host> normal_values(std::mt19937_64& random, Index count) {
  Kokkos::View<double*, Host> values("values", count);
  std::generate_n(values.data(), count, [&] { return std::normal_distribution<double>()(random); });
  return values;
}

void run(int rank) {
  std::mt19937_64 random(static_cast<unsigned>(rank));
  constexpr const char* modes[] = {"naive", "pairwise", "kahan", "double"};
  // 4096 terms are whole chunks, and the other pieces have ragged ends.
  for (const Index n : {100, 4096, 10'000, 1'000'000}) {
    const auto x = normal_values(random, n);
    const auto y = normal_values(random, n);
    const samesum::mpi::Partition partition(MPI_COMM_WORLD, n);
    const auto plain = [&] {
      double sum = cblas_ddot(static_cast<int>(n), x.data(), 1, y.data(), 1);
      MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    };
    for (int mode = 1; mode < 4; ++mode) {
      time_beside(
          rank, "dot/" + std::to_string(n) + "/" + modes[mode],
          [&] { samesum::mpi::dot(partition, Host(), x, y, samesum::Mode{mode}); }, plain);
    }
    time_beside(
        rank, "dot/" + std::to_string(n) + "/exact",
        [&] { samesum::mpi::dot(MPI_COMM_WORLD, Host(), x, y); }, plain);
  }
  for (const Index n : {1, 10, 100, 10'000}) {
    const auto given = normal_values(random, n);
    std::vector<double> values;
    const auto fresh = [&] {
      return values.assign(given.data(), given.data() + n), std::span(values);
    };
    time_beside(
        rank, "allreduce/" + std::to_string(n) + "/exact",
        [&] { samesum::mpi::allreduce(MPI_COMM_WORLD, fresh()); },
        [&] {
          MPI_Allreduce(MPI_IN_PLACE, fresh().data(), static_cast<int>(n), MPI_DOUBLE, MPI_SUM,
                        MPI_COMM_WORLD);
        });
  }
}

}  // namespace

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape)
  MPI_Init(&argc, &argv);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  Kokkos::initialize(argc, argv);
  run(rank);
  Kokkos::finalize();
  MPI_Finalize();
}
