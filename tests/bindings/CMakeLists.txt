# The tests of C are programs. Those of the other bindings, and of what is installed, use pytest.

find_package(MPI REQUIRED COMPONENTS C)
if(CMAKE_CXX_FLAGS MATCHES sanitize)
  add_link_options(-fsanitize=address,undefined)  # The library is built with them.
else()
  # For the test of fork among threads, which a sanitizer's allocator may not survive.
  find_package(OpenMP COMPONENTS C)
endif()

add_executable(c_calls_test calls_test.c)
target_link_libraries(c_calls_test PRIVATE samesum::c m)
add_samesum_test(bindings.c.calls 3 c_calls_test)

if(OpenMP_C_FOUND)
  add_executable(c_threads_test threads_test.c)
  target_link_libraries(c_threads_test PRIVATE samesum::c OpenMP::OpenMP_C)
  add_samesum_test(bindings.c.threads 3 c_threads_test)
endif()

add_executable(c_ranks_test ranks_test.c)
target_link_libraries(c_ranks_test PRIVATE samesum::c_mpi MPI::MPI_C)
foreach(ranks 1 4)
  add_samesum_test(bindings.c.ranks.${ranks} 1
    ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks} $<TARGET_FILE:c_ranks_test>)
endforeach()

add_executable(c_golden_test golden_test.cpp)
target_link_libraries(c_golden_test PRIVATE samesum::c miniapp_check)
add_samesum_test(bindings.c.golden 2 c_golden_test)

if(NOT (SAMESUM_FORTRAN AND SAMESUM_PYTHON_PACKAGE AND SAMESUM_PRELOAD))
  return()
endif()

foreach(program calls_test products)
  add_executable(fortran_${program} ${program}.f90)
  target_link_libraries(fortran_${program} PRIVATE samesum::fortran)
  set_target_properties(fortran_${program} PROPERTIES COMPILE_OPTIONS -O0)
endforeach()
add_samesum_test(bindings.fortran.calls 3 fortran_calls_test)

list(APPEND environment SAMESUM_BUILD=${PROJECT_BINARY_DIR} MPIEXEC=${MPIEXEC_EXECUTABLE}
  PYTHONPATH=${PROJECT_BINARY_DIR}/python PYTHONDONTWRITEBYTECODE=1)
file(GLOB scripts CONFIGURE_DEPENDS test_*.py)
foreach(script ${scripts})
  string(REGEX REPLACE ".*/test_(.*)\\.py$" "\\1" topic ${script})
  add_samesum_test(bindings.${topic} 2 ${Python_EXECUTABLE} -m pytest -q -rs -p no:cacheprovider ${script})
endforeach()
