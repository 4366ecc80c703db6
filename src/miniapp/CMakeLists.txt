# These need Kokkos alone, and are enough for the library's tests and benchmarks.
foreach(folder model kernels formula check)
  add_subdirectory(${folder})
endforeach()
if(NOT SAMESUM_MINIAPP)
  return()
endif()

foreach(folder h5 arrays deck judge compare report run)
  add_subdirectory(${folder})
endforeach()

find_package(CLI11 REQUIRED)
add_executable(miniapp command_line.cpp main.cpp)
target_link_libraries(miniapp PRIVATE miniapp_run CLI11::CLI11)
set_target_properties(miniapp PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR} INSTALL_RPATH_USE_LINK_PATH ON
  INSTALL_RPATH "$ORIGIN/../${CMAKE_INSTALL_LIBDIR}")
