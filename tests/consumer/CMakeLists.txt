# Another project, with compiler flags of its own.
cmake_minimum_required(VERSION 3.22)
project(consumer LANGUAGES CXX)
set(CMAKE_CXX_EXTENSIONS OFF)

if(SAMESUM_SOURCE)
  add_subdirectory(${SAMESUM_SOURCE} samesum EXCLUDE_FROM_ALL)
else()
  find_package(samesum REQUIRED)
endif()

# Flags on a source come after the library's, and so overrule them. Each target gets its own copy.
function(add_consumer name)
  configure_file(main.cpp ${name}.cpp COPYONLY)
  add_executable(${name} ${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp)
  set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp PROPERTIES COMPILE_OPTIONS "${ARGN}")
  target_link_libraries(${name} PRIVATE samesum::samesum)
endfunction()

add_consumer(contracting -O2 -ffp-contract=fast)
add_consumer(native -O3 -march=native -ffp-contract=fast)
add_consumer(flushing -O0)
target_link_options(flushing PRIVATE -ffast-math)  # Flushes subnormals from start-up.
add_consumer(fast_math -ffast-math)
set_target_properties(fast_math PROPERTIES EXCLUDE_FROM_ALL ON)

add_library(arrays STATIC arrays.cpp)
target_compile_options(arrays PRIVATE -O2)
target_link_libraries(arrays PRIVATE samesum::samesum)
