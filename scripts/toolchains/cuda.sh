# shellcheck shell=bash disable=SC2034,SC2154 # Variables are shared with check-toolchain.
# nvcc 12.4 and cuBLAS from conda-forge, and Kokkos built with them. nvcc 13 cannot build Kokkos 3.
# SAMESUM_CUDA_ARCH is the compute capability to compile for.

cuda_arch=${SAMESUM_CUDA_ARCH:-90}
cuda_root=$cache/cuda-toolkit
prefix=$cache/cuda-sm$cuda_arch
compiler=$prefix/nvcc-cxx

# Kokkos 3.4 knows neither sm_90 nor C++20 under nvcc, so both go behind its back. The define
# only turns off its half-precision header.
write_compiler() {
  mkdir -p "$prefix"
  cat >"$compiler" <<END
#!/usr/bin/env bash
export CUDA_ROOT=${cuda_root@Q} PATH=${cuda_root@Q}/bin:\$PATH
export NVCC_APPEND_FLAGS=-std=c++20
exec ${kokkos_source@Q}/kokkos/bin/nvcc_wrapper -arch=sm_$cuda_arch -DKOKKOS_ARCH_MAXWELL52 \\
  "\${@/#-arch=sm_80/-arch=sm_$cuda_arch}"
END
  chmod +x "$compiler"
}

provide_toolchain() {
  install_from_conda "$cuda_root" cuda-version=12.4 cuda-nvcc-impl cuda-cudart-dev \
    cuda-cudart-static cuda-driver-dev cuda-cuobjdump cuda-sanitizer-api libcublas-dev
  fetch_kokkos_source
  write_compiler
  export PATH=$cuda_root/bin:$PATH
  toolchain_options=(-DCMAKE_CXX_COMPILER="$compiler" -DCMAKE_PREFIX_PATH="$prefix"
    -DCUDAToolkit_ROOT="$cuda_root")
  build_kokkos_package kokkos "$prefix" "${toolchain_options[@]}" -DCMAKE_CXX_STANDARD=17 \
    -DKokkos_ENABLE_SERIAL=ON -DKokkos_ENABLE_CUDA=ON -DKokkos_ENABLE_CUDA_LAMBDA=ON \
    -DKokkos_ARCH_AMPERE80=ON -DKokkos_ENABLE_COMPILE_AS_CMAKE_LANGUAGE=OFF
  build_kokkos_package kokkos-kernels "$prefix" "${toolchain_options[@]}" -DCMAKE_CXX_STANDARD=17 \
    -DKokkosKernels_ADD_DEFAULT_ETI=OFF -DKokkosKernels_ENABLE_TPL_CUSPARSE=OFF \
    -DKokkosKernels_ENABLE_TPL_CUBLAS=ON -DCUDA_TOOLKIT_ROOT_DIR="$cuda_root/targets/$(uname -m)-linux"
}

has_device() { nvidia-smi -L 2>/dev/null | grep -q '^GPU'; }

check_more() {
  scripts/inspect-gpu-code cuda "$build"
  if has_device; then
    for tool in memcheck racecheck; do
      compute-sanitizer --tool "$tool" --error-exitcode 1 "$build/samesum_digests"
    done
  fi
}
