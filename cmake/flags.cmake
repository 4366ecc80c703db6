include(CheckCXXSymbolExists)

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
