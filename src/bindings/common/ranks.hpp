#pragma once
// The part of libsamesum_mpi that every language uses.

#include "samesum/mpi/ranks.hpp"

namespace samesum::bindings {

/// Returns the communicator, or throws where MPI would end the program for using it.
MPI_Comm checked(const char* function, MPI_Comm comm);

}  // namespace samesum::bindings
