# shellcheck shell=bash disable=SC2034,SC2154 # Variables are shared with check-toolchain.
# Debian 12's hipcc, and Kokkos built with it for gfx90a.

prefix=$cache/hip
compiler=$prefix/hipcc-cxx

# This clang crashes on libstdc++ 12's <regex>, so it gets the headers of libstdc++ 11.
# Kokkos 3.4 knows only gfx908, which has the same wavefronts.
write_compiler() {
  mkdir -p "$prefix"
  cat >"$compiler" <<END
#!/usr/bin/env bash
exec hipcc -nostdinc++ -isystem $(clang-15 -print-resource-dir)/include/cuda_wrappers \\
  -isystem /usr/include/c++/11 -isystem /usr/include/$(g++ -dumpmachine)/c++/11 \\
  --offload-arch=gfx90a "\${@/#--amdgpu-target=gfx908/--offload-arch=gfx90a}"
END
  chmod +x "$compiler"
}

provide_toolchain() {
  install_packages hipcc libamdhip64-dev libstdc++-11-dev
  write_compiler
  toolchain_options=(-DCMAKE_CXX_COMPILER="$compiler" -DCMAKE_PREFIX_PATH="$prefix")
  build_kokkos_package kokkos "$prefix" "${toolchain_options[@]}" -DCMAKE_CXX_STANDARD=17 \
    -DKokkos_ENABLE_SERIAL=ON -DKokkos_ENABLE_HIP=ON -DKokkos_ARCH_VEGA908=ON
  build_kokkos_package kokkos-kernels "$prefix" "${toolchain_options[@]}" -DCMAKE_CXX_STANDARD=17 \
    -DKokkosKernels_ADD_DEFAULT_ETI=OFF
  toolchain_options+=(-DCMAKE_CXX_COMPILER_LAUNCHER="$PWD/scripts/toolchains/gpu-launcher")
}

has_device() { [[ -e /dev/kfd ]]; }

check_more() { scripts/inspect-gpu-code hip "$build"; }
