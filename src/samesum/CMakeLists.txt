set(CMAKE_POSITION_INDEPENDENT_CODE ON)

foreach(folder core driver host device mpi)
  file(GLOB ${folder}_sources CONFIGURE_DEPENDS ${folder}/*.cpp)
endforeach()

function(export_as name target)
  add_library(samesum::${name} ALIAS ${target})
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${name})
  install(TARGETS ${target} EXPORT samesum)
endfunction()

# The headers. A caller's integrand or functor must not be contracted.
add_library(samesum_headers INTERFACE)
target_include_directories(samesum_headers INTERFACE
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/src> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_compile_features(samesum_headers INTERFACE cxx_std_20)
target_compile_options(samesum_headers INTERFACE
  $<$<COMPILE_LANG_AND_ID:CXX,IntelLLVM>:-fp-model=precise>
  $<$<COMPILE_LANGUAGE:CXX>:-ffp-contract=off>)
target_compile_definitions(samesum_headers INTERFACE
  $<BUILD_INTERFACE:SAMESUM_BUILT_TARGETS=${samesum_built_targets}>)
export_as(headers samesum_headers)

# libsamesum: the driver, and the engines for CPUs. It links neither Kokkos nor MPI, so it cannot
# bring a second copy of either into a program.
add_library(samesum_inside INTERFACE)
target_link_libraries(samesum_inside INTERFACE samesum_headers)
# Its calls mask all traps. Told so, GCC moves invariant arithmetic out of loops that branch.
target_compile_options(samesum_inside INTERFACE
  -fvisibility=hidden -fvisibility-inlines-hidden -fno-trapping-math)
add_library(samesum_driver OBJECT ${core_sources} ${driver_sources})
target_link_libraries(samesum_driver PRIVATE samesum_inside)
add_library(samesum_core SHARED $<TARGET_OBJECTS:samesum_driver>)
samesum_compile_for_each_cpu(samesum_core samesum_inside ${host_sources})
target_link_libraries(samesum_core PUBLIC samesum_headers)
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_link_options(samesum_core PRIVATE -Wl,--version-script=${exports})
set_target_properties(samesum_core PROPERTIES OUTPUT_NAME samesum LINK_DEPENDS ${exports}
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
export_as(core samesum_core)

if(MPI_CXX_FOUND)
  add_library(samesum_ranks STATIC ${mpi_sources})
  target_link_libraries(samesum_ranks PUBLIC samesum_core MPI::MPI_CXX)
  export_as(ranks samesum_ranks)
endif()

if(NOT SAMESUM_KOKKOS)
  return()
endif()

add_library(samesum_kokkos INTERFACE)
target_link_libraries(samesum_kokkos INTERFACE samesum_core Kokkos::kokkos)
if(Kokkos_ENABLE_CUDA AND NOT CMAKE_CXX_COMPILER_ID STREQUAL Clang)
  target_compile_options(samesum_kokkos INTERFACE $<$<COMPILE_LANGUAGE:CXX>:--fmad=false>)
endif()
export_as(kokkos samesum_kokkos)

# The engine for GPUs is static, so that it shares the program's own Kokkos. Without a GPU it is
# compiled for the default host space, and only the tests use it.
add_library(samesum_device STATIC)
target_link_libraries(samesum_device PUBLIC samesum_kokkos)
foreach(real float double)
  add_library(samesum_device_${real} OBJECT EXCLUDE_FROM_ALL ${device_sources})
  target_compile_definitions(samesum_device_${real} PRIVATE
    SAMESUM_REAL=${real} SAMESUM_ON_DEVICE=device_${real})
  target_link_libraries(samesum_device_${real} PRIVATE samesum_kokkos)
  if(samesum_vendor_blas)
    target_compile_definitions(samesum_device_${real} PRIVATE SAMESUM_VENDOR_BLAS)
    target_link_libraries(samesum_device_${real} PRIVATE ${samesum_vendor_blas})
    target_link_libraries(samesum_device PRIVATE ${samesum_vendor_blas})
  endif()
  target_sources(samesum_device PRIVATE $<TARGET_OBJECTS:samesum_device_${real}>)
endforeach()

add_library(samesum INTERFACE)
target_link_libraries(samesum INTERFACE samesum_kokkos)
export_as(samesum samesum)
if(Kokkos_ENABLE_CUDA OR Kokkos_ENABLE_HIP)
  target_link_libraries(samesum INTERFACE samesum_device)
  export_as(device samesum_device)
else()
  add_library(samesum::device ALIAS samesum_device)
  set_target_properties(samesum_device PROPERTIES EXCLUDE_FROM_ALL ON)
  list(GET samesum_cpu_targets 0 narrowest)
  set_property(SOURCE ${device_sources} PROPERTY COMPILE_OPTIONS ${samesum_flags_for_${narrowest}})
endif()

if(MPI_CXX_FOUND)
  add_library(samesum_mpi INTERFACE)
  target_link_libraries(samesum_mpi INTERFACE samesum samesum_ranks)
  export_as(mpi samesum_mpi)
endif()

if(samesum_kokkos_kernels)
  add_library(samesum_blas STATIC blas/blas.cpp blas/sparse.cpp)
  target_link_libraries(samesum_blas PUBLIC samesum ${samesum_kokkos_kernels})
  export_as(blas samesum_blas)
endif()
