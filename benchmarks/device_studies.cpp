// What newcomers to a GPU ask first: how fast memory is, and how to lay out a matvec's work.
// These kernels are plain Kokkos, and not reproducible. They run on a host space too.

#include "miniapp/kernels/runtime.hpp"
#include "miniapp/kernels/spaces.hpp"
#include "pairing.hpp"
#include "vendor.hpp"

namespace bench {
namespace studies {

using miniapp::Index;
using Space = Kokkos::DefaultExecutionSpace;
using Policy = Kokkos::TeamPolicy<Space>;

constexpr bool on_device = !miniapp::is_host_space<Space>;
constexpr int size = on_device ? 16384 : 2048;
constexpr int staged_columns = 2048;

/// A team takes `rows` rows. With `Tree` it sums each of them together, and otherwise each thread
/// sums rows of its own. With `Staged` it first copies x to scratch, a piece at a time.
template <bool Tree, bool Staged>
struct Matvec {
  static constexpr int rows = Tree ? 4 : 128;

  const double* a;
  Index row_stride;
  Index column_stride;
  const double* x;
  double* y;

  KOKKOS_FUNCTION void operator()(const Policy::member_type& team) const {
    auto* const scratch = static_cast<double*>(
        team.team_scratch(0).get_shmem(Staged ? sizeof(double) * staged_columns : 0));
    const int first_row = team.league_rank() * rows;
    for (int first = 0; first < size; first += staged_columns) {
      if (Staged) {
        team.team_barrier();
        Kokkos::parallel_for(Kokkos::TeamThreadRange(team, staged_columns),
                             [&](int j) { scratch[j] = x[first + j]; });
        team.team_barrier();
      }
      const double* const piece = Staged ? scratch : x + first;
      const auto term = [&](int row, int j) {
        return a[row * row_stride + (first + j) * column_stride] * piece[j];
      };
      const auto keep = [&](int row, double sum) { y[row] = first == 0 ? sum : y[row] + sum; };
      if (Tree) {
        for (int row = first_row; row < first_row + rows; ++row) {
          double sum = 0;
          Kokkos::parallel_reduce(
              Kokkos::TeamThreadRange(team, staged_columns),
              [&](int j, double& part) { part += term(row, j); }, sum);
          if (team.team_rank() == 0) keep(row, sum);
        }
      } else {
        Kokkos::parallel_for(Kokkos::TeamThreadRange(team, first_row, first_row + rows),
                             [&](int row) {
                               double sum = 0;
                               for (int j = 0; j < staged_columns; ++j) sum += term(row, j);
                               keep(row, sum);
                             });
      }
    }
  }
};

miniapp::Call square_matvec(miniapp::Layout layout) {
  miniapp::Problem problem;
  problem.kernel = miniapp::Kernel::matvec;
  problem.m = problem.n = size;
  problem.a = problem.b = miniapp::pattern_operand("integers");
  return miniapp::prepare_alone(miniapp::built_backends().back(), problem, layout);
}

template <bool Tree, bool Staged>
void add_matvec(miniapp::Layout layout) {
  const std::string name = std::string("study/matvec/") + miniapp::name_of(layout) +
                           (Tree ? "/team_tree" : "/thread_per_row") +
                           (Staged ? "/x_in_scratch" : "/x_in_memory");
  add_benchmark(name, 9, [=](benchmark::State& state) {
    const miniapp::Call call = square_matvec(layout);
    const Matvec<Tree, Staged> kernel{call.a.data<double>(), call.a.strides[1], call.a.strides[2],
                                      call.b.data<double>(), call.result.data<double>()};
    Policy policy(size / kernel.rows, on_device ? 128 : 1);
    policy.set_scratch_size(0, Kokkos::PerTeam(Staged ? sizeof(double) * staged_columns : 0));
    const auto run = [&] {
      Kokkos::parallel_for("study", policy, kernel);
      Kokkos::fence();
    };
    // Small integers add exactly, so any order must give the vendor's bits.
    run();
    const miniapp::Tensor ours =
        miniapp::allocate("ours", call.result.block, call.result.precision);
    miniapp::copy(call.result, ours);
    run_vendor(call);
    if (!std::equal(ours.data<double>(), ours.data<double>() + size,
                    miniapp::on_host(call.result).data<double>()))
      state.SkipWithError("wrong result");
    time_beside(state, run, [&] { run_vendor(call); });
  });
}

void add_copy(const std::string& name, bool from_device, bool to_device) {
  add_benchmark("study/copy/" + name, 9, [=](benchmark::State& state) {
    const auto block = miniapp::Block::all_of({1, size, size});
    const miniapp::Tensor from = miniapp::allocate("from", block, miniapp::Precision::f64,
                                                   miniapp::Layout::right, from_device);
    const miniapp::Tensor to =
        miniapp::allocate("to", block, miniapp::Precision::f64, miniapp::Layout::right, to_device);
    miniapp::copy(square_matvec(miniapp::Layout::right).a, from);
    miniapp::copy(from, to);
    for ([[maybe_unused]] auto turn : state)
      state.SetIterationTime(seconds_for([&] { miniapp::copy(from, to); }));
    // A copy within one memory both reads and writes it.
    state.SetBytesProcessed(state.iterations() * block.size() * Index{sizeof(double)} *
                            (from_device == to_device ? 2 : 1));
  });
}

}  // namespace studies

void add_device_studies() {
  using namespace studies;
  add_copy("within", on_device, on_device);
  if (on_device) {
    add_copy("to_device", false, true);
    add_copy("to_host", true, false);
  }
  for (const miniapp::Layout layout : {miniapp::Layout::right, miniapp::Layout::left}) {
    add_matvec<false, false>(layout);
    add_matvec<false, true>(layout);
    add_matvec<true, false>(layout);
    add_matvec<true, true>(layout);
  }
}

}  // namespace bench
