# shellcheck shell=bash disable=SC2034,SC2154 # Variables are shared with check-toolchain.
# AddressSanitizer and UndefinedBehaviorSanitizer, and then a minute of fuzzing.

provide_toolchain() {
  provide_host_kokkos
  toolchain_options=(-DCMAKE_BUILD_TYPE=None -DSAMESUM_BENCHMARKS=OFF
    "-DCMAKE_CXX_FLAGS=-O1 -g1 -fsanitize=address,undefined -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS")
  # Guarded frames are several times larger, and the longest formula nests 4,000 of them.
  ulimit -s 65536
  # Open MPI leaks by design.
  export ASAN_OPTIONS=detect_leaks=0 UBSAN_OPTIONS=print_stacktrace=1
}

check_more() { scripts/fuzz 60; }
