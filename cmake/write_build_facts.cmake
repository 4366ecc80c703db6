# Run at each build. The output changes only when a fact does.

set(commit unknown)
find_package(Git QUIET)
if(Git_FOUND AND EXISTS ${root}/.git)
  execute_process(COMMAND ${GIT_EXECUTABLE} describe --always --dirty --abbrev=12
    WORKING_DIRECTORY ${root} OUTPUT_VARIABLE described RESULT_VARIABLE failed
    OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
  if(NOT failed)
    set(commit ${described})
  endif()
endif()
string(STRIP "${flags}" flags)
configure_file(${root}/src/miniapp/kernels/build_facts.cpp.in ${output} @ONLY)
