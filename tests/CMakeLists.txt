add_executable(samesum_digests digests.cpp)
target_link_libraries(samesum_digests PRIVATE miniapp_check)
set_target_properties(samesum_digests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

find_package(GTest REQUIRED)
find_path(MPFR_INCLUDE_DIR mpfr.h REQUIRED)
find_library(MPFR_LIBRARY mpfr REQUIRED)
add_library(test_oracles INTERFACE)
target_include_directories(test_oracles INTERFACE ${CMAKE_CURRENT_SOURCE_DIR})
target_include_directories(test_oracles SYSTEM INTERFACE ${MPFR_INCLUDE_DIR})
target_link_libraries(test_oracles INTERFACE ${MPFR_LIBRARY})
add_library(test_support INTERFACE)
target_link_libraries(test_support INTERFACE test_oracles miniapp_check GTest::gtest)

# The tests run more threads and ranks than there are cores, so none may spin.
set(environment OMP_WAIT_POLICY=passive OMP_PROC_BIND=false OMPI_MCA_mpi_yield_when_idle=1
  OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
  OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1)

function(add_samesum_test name threads)
  add_test(NAME ${name} COMMAND ${ARGN})
  # Launchers that share a session folder can remove it under each other.
  set(own OMPI_MCA_orte_tmpdir_base=${PROJECT_BINARY_DIR}/tests/sessions/${name} OMP_NUM_THREADS=${threads})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${environment};${own}")
endfunction()

add_executable(library_tests support/main.cpp library/certificate_test.cpp
  library/elementary_test.cpp library/formula_test.cpp library/golden_test.cpp
  library/known_answers_test.cpp library/matrix_test.cpp library/pattern_test.cpp
  library/reduce_test.cpp)
add_library(library_tests_with_kokkos OBJECT library/environment_test.cpp library/interface_test.cpp)
target_link_libraries(library_tests_with_kokkos PRIVATE test_support samesum::samesum)
target_link_libraries(library_tests PRIVATE test_support library_tests_with_kokkos)

if(CMAKE_CXX_FLAGS MATCHES sanitize)
  set(but_not "-*Slow*")  # Billions of terms would take a quarter of an hour.
endif()
foreach(suite Certificate Elementary Environment Formula Golden Interface KnownAnswers Matrix
    Patterns Reduce)
  add_samesum_test(library.${suite} 2 library_tests --gtest_filter=${suite}*${but_not})
endforeach()
foreach(threads RANGE 1 5)
  add_samesum_test(threads.${threads}.digests ${threads} samesum_digests)
endforeach()
foreach(threads 3 5)
  add_samesum_test(threads.${threads}.order ${threads} library_tests
    --gtest_filter=*RandomSizes*:*FewLongRows*:*EveryThread*:*Batches*:*FailsForEvery*)
endforeach()

if(NOT Kokkos_ENABLE_CUDA AND NOT Kokkos_ENABLE_HIP AND NOT CMAKE_CXX_FLAGS MATCHES sanitize)
  foreach(bytes 16 64)
    add_executable(width_${bytes} widths/main.cpp)
    target_link_libraries(width_${bytes} PRIVATE test_oracles samesum::samesum)
    target_compile_definitions(width_${bytes} PRIVATE SAMESUM_PACK_BYTES=${bytes})
    add_samesum_test(width.${bytes} 2 width_${bytes})
  endforeach()
  # On the source, so that they come after the library's own flags. A pack wider than the CPU's
  # registers is split by the compiler, which then warns about how it would be passed.
  set_source_files_properties(widths/main.cpp PROPERTIES
    COMPILE_OPTIONS "-O2;-ffp-contract=fast;-Wno-psabi")
endif()

if(TARGET samesum::mpi)
  add_executable(mpi_tests mpi/main.cpp mpi/ranks_test.cpp)
  target_link_libraries(mpi_tests PRIVATE test_support samesum::mpi)
  foreach(ranks RANGE 1 7)
    add_samesum_test(ranks.${ranks} 1 ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks}
      $<TARGET_FILE:mpi_tests> --gtest_brief=1)
  endforeach()
endif()

if(SAMESUM_MINIAPP)
  add_subdirectory(program)
endif()
