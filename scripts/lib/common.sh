# shellcheck shell=bash
# What every script starts with. The working directory is the root of the checkout.

source scripts/lib/packages.sh
source scripts/lib/conda.sh
source scripts/lib/kokkos.sh

# Open MPI refuses to run as root unless told twice, and containers often have no other user.
if ((EUID == 0)); then
  export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
fi

# configure PRESET CMAKE_OPTION...
configure() {
  install_program_packages
  provide_host_kokkos
  quietly cmake --preset "$@"
}

# For the tests, the benchmarks and every binding.
install_developer_packages() {
  install_test_packages
  install_packages "${binding_packages[@]}"
}

export CMAKE_BUILD_PARALLEL_LEVEL=${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}
