# A project of its own: cmake -S examples/c -B build-c -DCMAKE_PREFIX_PATH=<install prefix>
cmake_minimum_required(VERSION 3.22)
project(samesum_c_example LANGUAGES C)

find_package(samesum REQUIRED COMPONENTS c_mpi)
find_package(MPI REQUIRED)

add_executable(harmonic harmonic.c)
target_link_libraries(harmonic PRIVATE samesum::c_mpi MPI::MPI_C)
