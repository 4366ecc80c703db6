# shellcheck shell=bash disable=SC2154 # Variables are shared with check-toolchain.
# 64-bit Arm with NEON: the library is cross-compiled, and the golden digests run under QEMU.

check_instead() {
  local prefix=$cache/arm root=/usr/aarch64-linux-gnu
  local cross=(-DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSTEM_PROCESSOR=aarch64 -DCMAKE_FIND_ROOT_PATH="$root"
    -DCMAKE_C_COMPILER=aarch64-linux-gnu-gcc -DCMAKE_CXX_COMPILER=aarch64-linux-gnu-g++)
  install_program_packages
  install_packages g++-aarch64-linux-gnu qemu-user
  build_kokkos_package kokkos "$prefix" "${cross[@]}" -DCMAKE_CXX_STANDARD=20 \
    -DKokkos_ENABLE_SERIAL=ON -DKokkos_ENABLE_OPENMP=ON
  quietly cmake -S . -B "$build" -G Ninja "${cross[@]}" -DKokkos_ROOT="$prefix" -DSAMESUM_WERROR=ON \
    -DSAMESUM_TESTS=ON -DSAMESUM_MINIAPP=OFF -DSAMESUM_MPI=OFF -DSAMESUM_BLAS=OFF
  cmake --build "$build" --target samesum_digests
  OMP_NUM_THREADS=2 OMP_PROC_BIND=false OMP_WAIT_POLICY=passive \
    quietly qemu-aarch64 -L "$root" "$build/samesum_digests"
  say "$name: cross-compiled, and the golden digests are right under QEMU"
}
