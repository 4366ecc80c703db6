# The only targets of the program that see Kokkos. The tests and benchmarks share these objects.

find_path(RANDOM123_INCLUDE_DIR Random123/philox.h REQUIRED)

add_library(miniapp_kernel_options INTERFACE)
target_link_libraries(miniapp_kernel_options INTERFACE samesum::core miniapp_model)
target_include_directories(miniapp_kernel_options SYSTEM INTERFACE ${RANDOM123_INCLUDE_DIR})

set(facts ${CMAKE_CURRENT_BINARY_DIR}/build_facts.cpp)
string(TOUPPER "${CMAKE_BUILD_TYPE}" build_type)
list(JOIN samesum_cpu_targets " " cpu_targets)
add_custom_target(miniapp_build_facts BYPRODUCTS ${facts} VERBATIM
  COMMAND ${CMAKE_COMMAND} -D root=${PROJECT_SOURCE_DIR} -D output=${facts}
    -D version=${PROJECT_VERSION}
    "-Dcompiler=${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}"
    "-Dflags=${CMAKE_CXX_FLAGS} ${CMAKE_CXX_FLAGS_${build_type}}, for ${cpu_targets}"
    -P ${PROJECT_SOURCE_DIR}/cmake/write_build_facts.cmake)

add_library(miniapp_kernels STATIC calls.cpp integration.cpp kernels.cpp operands.cpp runtime.cpp
  spmv.cpp ${facts})
add_dependencies(miniapp_kernels miniapp_build_facts)

# An archive of its own comes last when a program is linked, as code for wider CPUs must.
add_library(miniapp_cpu_kernels STATIC)
samesum_compile_for_each_cpu(miniapp_cpu_kernels miniapp_kernel_options cpu_kernels.cpp)
target_link_libraries(miniapp_kernels PUBLIC miniapp_model samesum::core
  PRIVATE miniapp_kernel_options samesum::samesum miniapp_cpu_kernels)

if(TARGET samesum::mpi)
  target_sources(miniapp_kernels PRIVATE partition.cpp)
  target_compile_definitions(miniapp_kernels PRIVATE MINIAPP_WITH_MPI)
  target_link_libraries(miniapp_kernels PRIVATE samesum::mpi)
  target_link_libraries(miniapp_kernels PUBLIC MPI::MPI_CXX)
endif()

if(TARGET samesum::blas)
  target_sources(miniapp_kernels PRIVATE blas.cpp)
  target_compile_definitions(miniapp_kernels PRIVATE MINIAPP_WITH_BLAS)
  target_link_libraries(miniapp_kernels PRIVATE samesum::blas)
endif()
