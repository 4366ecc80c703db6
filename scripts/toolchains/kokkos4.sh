# shellcheck shell=bash
# Kokkos and Kokkos Kernels 4, from Trilinos. They have the Serial back end only.

source scripts/toolchains/testing-root.sh

provide_toolchain() {
  provide_root_with libtrilinos-kokkos-dev libtrilinos-kokkos-kernels-dev libkokkos-dev-
}
