# Configures only where CMake can find a Kokkos. The set-up scripts ask it before building one.
cmake_minimum_required(VERSION 3.22)
project(find_kokkos LANGUAGES CXX)
find_package(Kokkos REQUIRED)
