# shellcheck shell=bash
# Kokkos 5, with the OpenMP back end only, and without Kokkos Kernels.

source scripts/toolchains/testing-root.sh

provide_toolchain() {
  provide_root_with libkokkos-dev libtrilinos-kokkos-dev-
  toolchain_options+=(-DSAMESUM_BLAS=OFF) # Any Kokkos Kernels there is for Kokkos 4.
  # The package's CMake files name two archives that it omits. They would be empty.
  for archive in algorithms simd; do
    in_toolchain ar rc "/usr/lib/$(g++ -dumpmachine)/libkokkos$archive.a"
  done
}
