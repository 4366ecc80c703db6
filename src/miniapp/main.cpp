#include <cfenv>
#include <cstdio>
#include <cstdlib>
#include <exception>

#include <mpi.h>

#include "miniapp/command_line.hpp"
#include "miniapp/h5/handle.hpp"
#include "miniapp/kernels/runtime.hpp"
#include "miniapp/model/errors.hpp"
#include "miniapp/run/stop.hpp"
#include "miniapp/run/suite.hpp"

namespace miniapp {
namespace {

using Command = CommandLine::Command;

int run(const Group& world, const std::vector<std::string>& words) {
  CommandLine line;
  world.together([&] { line = parse_command_line(words); });
  if (line.command == Command::print) {
    if (world.is_root()) std::fputs(line.text.c_str(), stdout);
    return status::done;
  }
  if (line.command == Command::compare) return run_compare(world, line.compare);
  if (line.command == Command::report) return run_report(world, line.report);

  const Launch launch(world);
  std::optional<Runtime> runtime;
  world.together([&] {
    runtime.emplace(line.kokkos_options, launch.default_threads(), launch.node().rank());
  });
  if (line.command == Command::check) return run_check(launch);
  if (line.command == Command::suite) return run_suite(launch, line.run, line.is_small);
  return line.command == Command::info ? run_info(launch) : run_deck(launch, line.run);
}

/// Without a launcher, Open MPI would start a daemon that only spawning needs. It would also make
/// and remove a folder that all such runs share, so that one's end can break another's start.
void prepare_to_run_alone() {
  if (std::getenv("PMIX_RANK") != nullptr || std::getenv("PMI_RANK") != nullptr) return;
  setenv("OMPI_MCA_ess_singleton_isolated", "1", 0);
  setenv("OMPI_MCA_orte_create_session_dirs", "0", 0);
}

void complain(const char* message) { std::fprintf(stderr, "miniapp: %s\n", message); }

/// The one place that catches.
int run_and_report(const std::vector<std::string>& words) {
  const Group world(MPI_COMM_WORLD);
  try {
    return run(world, words);
  } catch (const InputError& error) {
    if (world.is_root()) complain(error.what());
    return status::bad_input;
  } catch (const SharedFailure& error) {
    if (world.is_root()) complain(error.what());
  } catch (const std::exception& error) {
    const bool is_memory = dynamic_cast<const std::bad_alloc*>(&error) != nullptr;
    const std::string cause =
        is_memory ? "an allocation failed: there is not enough memory" : error.what();
    complain((world.is_root() ? cause : cause + " (on rank " + std::to_string(world.rank()) + ")")
                 .c_str());
    // The other ranks know nothing of this, and would wait for ever.
    if (world.size() > 1) MPI_Abort(MPI_COMM_WORLD, status::failure);
  }
  return status::failure;
}

}  // namespace
}  // namespace miniapp

int main(int argc, char** argv) {
  std::fesetenv(FE_DFL_ENV);  // A library linked with -ffast-math may have turned on flushing.
  miniapp::stop_on_signals();
  miniapp::h5::start();
  miniapp::prepare_to_run_alone();
  int threading = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &threading);
  const int status = miniapp::run_and_report({argv, argv + argc});
  std::fflush(stdout);
  MPI_Finalize();
  return status;
}
