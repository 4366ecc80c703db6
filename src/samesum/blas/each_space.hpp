// A file that defines SAMESUM_COMPILE_FOR(Space) includes this, to apply it to each space that
// Kokkos was built with.

#ifdef KOKKOS_ENABLE_SERIAL
SAMESUM_COMPILE_FOR(Kokkos::Serial)
#endif
#ifdef KOKKOS_ENABLE_OPENMP
SAMESUM_COMPILE_FOR(Kokkos::OpenMP)
#endif
#ifdef KOKKOS_ENABLE_THREADS
SAMESUM_COMPILE_FOR(Kokkos::Threads)
#endif
#if defined(KOKKOS_ENABLE_CUDA) || defined(KOKKOS_ENABLE_HIP)
SAMESUM_COMPILE_FOR(Kokkos::DefaultExecutionSpace)
#endif
