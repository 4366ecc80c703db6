# shellcheck shell=bash disable=SC2034,SC2154 # Variables are shared with check-toolchain.
# The newest fmt, parallel HDF5, matio and MPICH that conda-forge can install together. There matio
# and the program share one HDF5, as they do not on Debian. Remove the prefix to take newer ones.

prefix=$cache/newest

provide_toolchain() {
  install_from_conda "$prefix" fmt 'hdf5=*=mpi_mpich_*' libmatio mpich libzip liblzf
  provide_host_kokkos
  export PKG_CONFIG_PATH=$prefix/lib/pkgconfig PATH=$prefix/bin:$PATH
  # The wrappers would call conda's compilers, which are not installed.
  export MPICH_CC=gcc MPICH_CXX=g++
  toolchain_options=(-DCMAKE_PREFIX_PATH="$prefix" -DMPI_HOME="$prefix" -DHDF5_ROOT="$prefix"
    -DSAMESUM_WERROR=ON -DSAMESUM_BENCHMARKS=OFF)
}

# CMake falls back on Debian's libraries without a word.
check_more() {
  local loaded library
  loaded=$(ldd "$build/miniapp")
  for library in fmt hdf5 matio mpi; do
    [[ $loaded == *"=> $prefix/lib/lib$library.so"* ]] || die "miniapp does not load $library from $prefix"
  done
}
