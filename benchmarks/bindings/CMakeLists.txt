# The loops that time_bindings.py sets Python's calls beside.
add_library(timed_loops MODULE loops.cpp loops.f90)
target_link_libraries(timed_loops PRIVATE samesum::samesum samesum::c samesum::fortran)
set_target_properties(timed_loops PROPERTIES COMPILE_OPTIONS "" LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
