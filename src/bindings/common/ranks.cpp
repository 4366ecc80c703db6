#include "bindings/common/ranks.hpp"

#include "bindings/common/call.hpp"

namespace samesum::bindings {
namespace {

void require_running_mpi(const Call& call) {
  int has_started = 0;
  int has_ended = 0;
  MPI_Initialized(&has_started);
  MPI_Finalized(&has_ended);
  call.require(has_started != 0,
               "MPI is not initialised, or is another MPI than the one samesum was built with");
  call.require(has_ended == 0, "MPI is finalised");
}

}  // namespace

MPI_Comm checked(const char* function, MPI_Comm comm) {
  const Call call{function};
  require_running_mpi(call);
  call.require(comm != MPI_COMM_NULL && comm != MPI_Comm{}, "comm is null, or is no communicator");
  int is_between_groups = 0;
  detail::check_mpi(MPI_Comm_test_inter(comm, &is_between_groups));
  call.require(is_between_groups == 0, "comm is an intercommunicator");
  return comm;
}

void samesum_call_among_ranks(const char* function, int communicator, const CallBody* body) {
  require_running_mpi({function});
  const detail::Ranks ranks(checked(function, MPI_Comm_f2c(communicator)));
  (*body)({function, ranks});
}

}  // namespace samesum::bindings
