# A project of its own: cmake -S examples -B build-examples -DCMAKE_PREFIX_PATH=<install prefix>
cmake_minimum_required(VERSION 3.22)
project(samesum_examples LANGUAGES CXX)
set(CMAKE_CXX_EXTENSIONS OFF)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

find_package(samesum REQUIRED)
enable_testing()

add_executable(tour tour.cpp)
target_link_libraries(tour PRIVATE samesum::samesum)
add_test(NAME tour COMMAND tour)

if(TARGET samesum::mpi)
  add_executable(conjugate_gradient conjugate_gradient.cpp)
  target_link_libraries(conjugate_gradient PRIVATE samesum::mpi)
  # The program solves on 1, 2, 3 and 4 of its ranks in turn, and compares.
  add_test(NAME conjugate_gradient
    COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} 4 $<TARGET_FILE:conjugate_gradient>)
  set_tests_properties(conjugate_gradient PROPERTIES
    ENVIRONMENT "OMP_NUM_THREADS=1;OMPI_MCA_rmaps_base_oversubscribe=1")
endif()
