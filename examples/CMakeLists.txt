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
  # Each runs on 1, 2, 3 and 4 of its ranks in turn, and compares.
  foreach(example conjugate_gradient ocean)
    add_executable(${example} ${example}.cpp)
    target_link_libraries(${example} PRIVATE samesum::mpi)
    add_test(NAME ${example}
      COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} 4 $<TARGET_FILE:${example}>)
    set_tests_properties(${example} PROPERTIES
      ENVIRONMENT "OMP_NUM_THREADS=1;OMPI_MCA_rmaps_base_oversubscribe=1")
  endforeach()
endif()
