#include <gtest/gtest.h>
#include <mpi.h>

#include "miniapp/kernels/runtime.hpp"

int main(int argc, char** argv) {
  int threading = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &threading);
  testing::InitGoogleTest(&argc, argv);
  int status = 0;
  {
    const miniapp::Runtime runtime;
    status = RUN_ALL_TESTS();
  }
  MPI_Finalize();
  return status;
}
