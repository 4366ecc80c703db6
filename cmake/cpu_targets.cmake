# Kernels are compiled once for each CPU target, and samesum::cpu_target chooses one at run time.

include(CheckCXXSymbolExists)

set(samesum_flags_for_baseline "")
set(samesum_flags_for_avx2 -march=x86-64-v3 -mno-avx512f)
set(samesum_flags_for_avx512 -march=x86-64-v4 -mprefer-vector-width=512)

set(possible baseline)
set(usual baseline)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  set(possible baseline avx2 avx512)
  set(usual avx2 avx512)
  if(SAMESUM_NATIVE)
    set(CMAKE_REQUIRED_FLAGS -march=native)
    check_cxx_symbol_exists(__AVX2__ "" SAMESUM_NATIVE_HAS_avx2)
    check_cxx_symbol_exists(__AVX512VL__ "" SAMESUM_NATIVE_HAS_avx512)
    unset(CMAKE_REQUIRED_FLAGS)
    foreach(cpu ${possible})
      if(cpu STREQUAL baseline OR SAMESUM_NATIVE_HAS_${cpu})
        set(usual ${cpu})
      endif()
    endforeach()
  endif()
endif()

set(SAMESUM_CPU_TARGETS "" CACHE STRING "Some of: ${possible}. Empty for the usual ones")
if(SAMESUM_CPU_TARGETS)
  set(usual ${SAMESUM_CPU_TARGETS})
endif()
set(samesum_cpu_targets "")
set(samesum_built_targets 0)  # See samesum::with_cpu_target.
foreach(cpu ${possible})
  if(cpu IN_LIST usual)
    list(APPEND samesum_cpu_targets ${cpu})
    list(REMOVE_ITEM usual ${cpu})
    list(FIND possible ${cpu} bit)
    math(EXPR samesum_built_targets "${samesum_built_targets} + (1 << ${bit})")
  endif()
endforeach()
if(usual)
  message(FATAL_ERROR "SAMESUM_CPU_TARGETS has ${usual}. The choices here are: ${possible}")
endif()

# samesum_compile_for_each_cpu(TARGET OPTIONS_TARGET SOURCE...)
# Adds the sources to TARGET for each CPU target and precision. SAMESUM_CPU and SAMESUM_REAL name
# them, and SAMESUM_TARGET is a namespace such as avx2_float.
#
# Of an inline function that is outside that namespace, the linker keeps the first copy. So the
# narrowest target comes first, and TARGET's other objects must come before these.
function(samesum_compile_for_each_cpu target options)
  foreach(cpu ${samesum_cpu_targets})
    foreach(real float double)
      set(objects ${target}_${cpu}_${real})
      add_library(${objects} OBJECT ${ARGN})
      target_link_libraries(${objects} PRIVATE ${options})
      target_compile_definitions(${objects} PRIVATE 
        SAMESUM_CPU=${cpu} SAMESUM_REAL=${real} SAMESUM_TARGET=${cpu}_${real})
      target_compile_options(${objects} PRIVATE ${samesum_flags_for_${cpu}})
      target_sources(${target} PRIVATE $<TARGET_OBJECTS:${objects}>)
    endforeach()
  endforeach()
endfunction()
