# SAMESUM_CPU_FLAGS choose the instruction set. Without FMA the bits are the same, but slow.

include(CheckCXXSymbolExists)

set(SAMESUM_CPU_FLAGS "")
if(SAMESUM_NATIVE)
  if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
    set(SAMESUM_CPU_FLAGS -march=native)
  else()
    set(SAMESUM_CPU_FLAGS -mcpu=native)
  endif()
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  # A target that the user, Spack or Kokkos has already chosen stands.
  check_cxx_symbol_exists(__FMA__ "" SAMESUM_HAS_FMA_ALREADY)
  get_target_property(kokkos_flags Kokkos::kokkoscore INTERFACE_COMPILE_OPTIONS)
  if(NOT SAMESUM_HAS_FMA_ALREADY AND NOT DEFINED ENV{SPACK_TARGET_ARGS_CXX}
     AND NOT DEFINED ENV{SPACK_TARGET_ARGS}
     AND NOT "${CMAKE_CXX_FLAGS};${kokkos_flags}" MATCHES "-march=")
    set(SAMESUM_CPU_FLAGS -march=x86-64-v3)
  endif()
endif()

# Intel's compiler has fast math on by default.
if(CMAKE_CXX_COMPILER_ID STREQUAL IntelLLVM)
  add_compile_options(-fp-model=precise)
endif()

# Where nvcc_wrapper is the compiler, targets that do not use Kokkos skip nvcc. It is slow, and
# cannot compile some versions of fmt. With a host compiler, Kokkos's own launcher does the same.
# The wrapper then mangles quotes in a -D option, so such targets must have none.
if(Kokkos_ENABLE_CUDA)
  check_cxx_symbol_exists(__NVCC__ "" SAMESUM_COMPILER_IS_NVCC)
  if(SAMESUM_COMPILER_IS_NVCC)
    set(uses_kokkos "$<IN_LIST:KOKKOS_DEPENDENCE,$<TARGET_PROPERTY:COMPILE_DEFINITIONS>>")
    add_compile_options("$<$<AND:$<COMPILE_LANGUAGE:CXX>,$<NOT:${uses_kokkos}>>:--host-only>")
  endif()
endif()

add_compile_options(-Wall -Wextra -Wshadow)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  add_compile_options(-Wno-restrict)  # False alarms inside std::string: GCC bug 105329.
endif()
if(SAMESUM_WERROR)
  add_compile_options(-Werror)
endif()
