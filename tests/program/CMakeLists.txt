# These run the program as a user would, and read its files with h5py.
cmake_minimum_required(VERSION 3.25)

function(has_test_modules result python)
  execute_process(COMMAND ${python} -c "import h5py, pytest, scipy" RESULT_VARIABLE failed ERROR_QUIET)
  if(failed)
    set(${result} FALSE PARENT_SCOPE)
  endif()
endfunction()
find_program(SAMESUM_PYTHON python3 VALIDATOR has_test_modules
  DOC "A Python with h5py, pytest and scipy" REQUIRED)

add_library(fake_nvml SHARED fake_nvml.cpp)
file(GLOB unit_sources CONFIGURE_DEPENDS *_test.cpp)
add_executable(unit_tests ${unit_sources})
target_link_libraries(unit_tests PRIVATE test_main miniapp_check miniapp_run miniapp_arrays)
add_dependencies(unit_tests fake_nvml)
add_samesum_test(program.units 2 unit_tests)

list(APPEND environment MINIAPP=$<TARGET_FILE:miniapp> MPIEXEC=${MPIEXEC_EXECUTABLE}
  SAMESUM_BUILD=${PROJECT_BINARY_DIR} PYTHONDONTWRITEBYTECODE=1)
file(GLOB scripts CONFIGURE_DEPENDS test_*.py)
foreach(script ${scripts})
  string(REGEX REPLACE ".*/test_(.*)\\.py$" "\\1" topic ${script})
  add_samesum_test(program.${topic} 2 ${SAMESUM_PYTHON} -m pytest -q -rs -p no:cacheprovider ${script})
endforeach()
