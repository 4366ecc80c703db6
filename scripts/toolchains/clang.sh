# shellcheck shell=bash disable=SC2034,SC2154 # Variables are shared with check-toolchain.
# Clang and its OpenMP, and Kokkos built with them.

provide_toolchain() {
  local prefix=$cache/clang
  install_packages clang libomp-dev
  toolchain_options=(-DCMAKE_CXX_COMPILER=clang++ -DCMAKE_PREFIX_PATH="$prefix")
  build_host_kokkos "$prefix" "${toolchain_options[@]}"
  # Debian's OpenBLAS would load GCC's OpenMP too, which binds the process before LLVM's can.
  mkdir -p "$prefix/one-openmp"
  ln -sf "$(clang++ -print-file-name=libomp.so.5)" "$prefix/one-openmp/libgomp.so.1"
  export LD_LIBRARY_PATH=$prefix/one-openmp${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
  toolchain_options+=(-DSAMESUM_WERROR=ON -DSAMESUM_BENCHMARKS=OFF)
}
