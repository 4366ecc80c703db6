add_executable(samesum_digests digests.cpp)
target_link_libraries(samesum_digests PRIVATE miniapp_check)
set_target_properties(samesum_digests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

if(CMAKE_CROSSCOMPILING AND NOT SAMESUM_MINIAPP)
  return()  # The digests need no package for the target but Kokkos.
endif()

find_package(GTest REQUIRED)
find_path(MPFR_INCLUDE_DIR mpfr.h REQUIRED)
find_library(MPFR_LIBRARY mpfr REQUIRED)
add_library(test_oracles INTERFACE)
target_include_directories(test_oracles INTERFACE ${CMAKE_CURRENT_SOURCE_DIR})
target_include_directories(test_oracles SYSTEM INTERFACE ${MPFR_INCLUDE_DIR})
target_link_libraries(test_oracles INTERFACE ${MPFR_LIBRARY})
target_link_libraries(test_oracles INTERFACE samesum::headers GTest::gtest)

# The only parts of the tests that see Kokkos, but for interface_test.cpp.
add_library(test_main OBJECT support/main.cpp)
target_link_libraries(test_main PUBLIC test_oracles PRIVATE Kokkos::kokkos)
file(GLOB adapters CONFIGURE_DEPENDS support/library*.cpp)
add_library(test_library STATIC ${adapters})
target_link_libraries(test_library PUBLIC test_oracles samesum::core PRIVATE samesum::device)
foreach(part blas mpi)
  if(TARGET samesum::${part})
    string(TOUPPER ${part} name)
    target_compile_definitions(test_library PRIVATE TEST_WITH_${name})
    target_link_libraries(test_library PRIVATE samesum::${part})
  endif()
endforeach()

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

foreach(folder library kernels mpi)
  file(GLOB ${folder}_tests CONFIGURE_DEPENDS ${folder}/*_test.cpp)
endforeach()
list(FILTER library_tests EXCLUDE REGEX interface_test)
add_executable(library_tests ${library_tests})
add_library(interface_tests OBJECT library/interface_test.cpp)
target_link_libraries(interface_tests PRIVATE test_oracles samesum::samesum)
target_link_libraries(library_tests PRIVATE test_main test_library interface_tests)
if(Kokkos_ENABLE_OPENMP)
  find_package(OpenMP REQUIRED COMPONENTS CXX)
  target_link_libraries(library_tests PRIVATE OpenMP::OpenMP_CXX)
endif()

# The program's formulas, patterns and golden problems.
add_executable(kernel_tests ${kernels_tests})
target_link_libraries(kernel_tests PRIVATE test_main test_library miniapp_check)

if(CMAKE_CXX_FLAGS MATCHES sanitize)
  set(but_not "-*Slow*")  # Billions of terms would take a quarter of an hour.
endif()
# The names of a file's suites start with that of its first.
foreach(file ${library_tests} library/interface_test.cpp)
  file(STRINGS ${file} first REGEX "^(TYPED_)?TEST\\(" LIMIT_COUNT 1)
  string(REGEX REPLACE "^[A-Z_]*\\(([A-Za-z]*).*" "\\1" suite "${first}")
  list(APPEND suites ${suite})
endforeach()
# The widest target is the default. One that this CPU lacks falls to the next one down.
list(GET samesum_cpu_targets -1 widest)
foreach(cpu ${samesum_cpu_targets})
  set(setting SAMESUM_CPU=${cpu})
  if(cpu STREQUAL widest)
    set(setting --unset=SAMESUM_CPU)
  endif()
  set(with_cpu ${CMAKE_COMMAND} -E env ${setting} ${CMAKE_CROSSCOMPILING_EMULATOR})
  foreach(suite ${suites})
    add_samesum_test(library.${cpu}.${suite} 2
      ${with_cpu} $<TARGET_FILE:library_tests> --gtest_filter=${suite}*${but_not})
  endforeach()
  add_samesum_test(kernels.${cpu} 2 ${with_cpu} $<TARGET_FILE:kernel_tests>)
  add_samesum_test(digests.${cpu} 2 ${with_cpu} $<TARGET_FILE:samesum_digests>)
endforeach()
foreach(threads 1 3 4 5)
  add_samesum_test(threads.${threads}.digests ${threads} samesum_digests)
endforeach()
# Teams of one thread stand in for an AMD GPU, whose smaller scratch changes what GEMM allocates.
add_samesum_test(threads.1.workspace 1 library_tests --gtest_filter=*Workspace*)
foreach(threads 3 5)
  add_samesum_test(threads.${threads}.order ${threads} library_tests
    --gtest_filter=*RandomSizes*:*FewLongRows*:*EveryThread*:*Batches*:*FailsForEvery*)
endforeach()

if(TARGET samesum::mpi)
  add_library(mpi_test_main OBJECT mpi/main.cpp)
  target_link_libraries(mpi_test_main PRIVATE test_oracles samesum::mpi)
  add_executable(mpi_tests ${mpi_tests})
  target_link_libraries(mpi_tests PRIVATE mpi_test_main test_library samesum::ranks)
  foreach(ranks RANGE 1 7)
    add_samesum_test(ranks.${ranks} 1 ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks}
      $<TARGET_FILE:mpi_tests> --gtest_brief=1)
  endforeach()
endif()

if(SAMESUM_MINIAPP)
  add_subdirectory(program)
  if(SAMESUM_C)
    add_subdirectory(bindings)
  endif()
endif()
