if(Kokkos_ENABLE_HIP)
  message(STATUS "samesum: the benchmarks have no yardstick on HIP; time the blas mode of a deck")
  return()
endif()

find_package(benchmark REQUIRED)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

add_library(benchmarks_with_kokkos OBJECT device_studies.cpp integrals.cpp)
target_link_libraries(benchmarks_with_kokkos PRIVATE samesum::samesum benchmark::benchmark)

add_executable(samesum_benchmarks main.cpp vendor.cpp)
target_link_libraries(samesum_benchmarks PRIVATE benchmarks_with_kokkos miniapp_formula
  benchmark::benchmark)

if(Kokkos_ENABLE_CUDA)
  find_package(CUDAToolkit REQUIRED)
  target_compile_definitions(samesum_benchmarks PRIVATE BENCH_CUBLAS)
  target_link_libraries(samesum_benchmarks PRIVATE CUDA::cublas)
  # CMake omits this as known to nvcc, but a launcher may hand these files to the host compiler.
  target_compile_options(samesum_benchmarks PRIVATE "SHELL:-isystem ${CUDAToolkit_INCLUDE_DIRS}")
else()
  find_package(BLAS REQUIRED)
  find_path(CBLAS_INCLUDE_DIR cblas.h PATH_SUFFIXES openblas REQUIRED)
  target_include_directories(BLAS::BLAS SYSTEM INTERFACE ${CBLAS_INCLUDE_DIR})
  target_link_libraries(samesum_benchmarks PRIVATE BLAS::BLAS)
  if(TARGET samesum::mpi)
    add_executable(samesum_collective_benchmarks collectives.cpp)
    target_link_libraries(samesum_collective_benchmarks PRIVATE samesum::mpi BLAS::BLAS)
  endif()
endif()

if(TARGET samesum::blas)
  add_executable(samesum_sparse_benchmarks sparse.cpp)
  target_link_libraries(samesum_sparse_benchmarks PRIVATE samesum::blas miniapp_model
    benchmark::benchmark)
endif()
