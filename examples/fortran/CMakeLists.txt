# A project of its own: cmake -S examples/fortran -B build-fortran -DCMAKE_PREFIX_PATH=<install prefix>
cmake_minimum_required(VERSION 3.22)
project(samesum_fortran_example LANGUAGES Fortran)

find_package(samesum REQUIRED COMPONENTS fortran)
find_package(MPI REQUIRED)

add_executable(ocean ocean.f90)
target_link_libraries(ocean PRIVATE samesum::fortran MPI::MPI_Fortran)
