# The bindings handle arguments, and leave all arithmetic to libsamesum. None of them uses Kokkos.

set(CMAKE_POSITION_INDEPENDENT_CODE ON)

function(place_beside_core target)
  set_target_properties(${target} PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR} INSTALL_RPATH $ORIGIN)
  if(VERSIONED IN_LIST ARGN)
    set_target_properties(${target} PROPERTIES
      VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
  endif()
endfunction()

# Its paths start from its own place, so the installation can be moved.
function(install_pkg_config name libraries include_suffix)
  file(RELATIVE_PATH from_libraries_to_headers
    ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
  configure_file(${CMAKE_CURRENT_FUNCTION_LIST_DIR}/samesum.pc.in ${name}.pc @ONLY)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${name}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()

# What they share is part of libsamesum, so a process has one pool of threads. Those threads never
# end, so the library must never be unloaded.
target_sources(samesum_driver PRIVATE
  common/accumulators.cpp common/arrays.cpp common/call.cpp common/threads.cpp)
find_package(Threads REQUIRED)
target_link_libraries(samesum_core PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
target_link_options(samesum_core PRIVATE LINKER:-z,nodelete)

if(MPI_CXX_FOUND)
  add_library(samesum_c_mpi SHARED common/ranks.cpp)
  target_link_libraries(samesum_c_mpi PRIVATE samesum_inside samesum_ranks)
  target_link_options(samesum_c_mpi PRIVATE LINKER:--exclude-libs,ALL)
  place_beside_core(samesum_c_mpi)
  set_target_properties(samesum_c_mpi PROPERTIES OUTPUT_NAME samesum_mpi INSTALL_RPATH_USE_LINK_PATH ON)
  export_as(c_mpi samesum_c_mpi)
endif()

if(SAMESUM_C)
  target_sources(samesum_driver PRIVATE c/samesum.cpp c/sparse.cpp c/status.cpp)
  add_library(samesum_c INTERFACE)
  target_include_directories(samesum_c INTERFACE
    $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/c> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  target_link_libraries(samesum_c INTERFACE $<LINK_ONLY:samesum_core>)
  export_as(c samesum_c)
  install(FILES c/samesum.h TYPE INCLUDE)
  install_pkg_config(samesum -lsamesum "")
  if(MPI_CXX_FOUND)
    target_sources(samesum_c_mpi PRIVATE c/samesum_mpi.cpp)
    target_link_libraries(samesum_c_mpi INTERFACE samesum_c)
    install(FILES c/samesum_mpi.h TYPE INCLUDE)
    install_pkg_config(samesum-mpi "-lsamesum_mpi -lsamesum" "")
  endif()
endif()

if(SAMESUM_PRELOAD)
  add_library(samesum_preload MODULE preload/program.cpp preload/routines.cpp preload/symbols.cpp)
  target_link_libraries(samesum_preload PRIVATE samesum_inside samesum_core ${CMAKE_DL_LIBS})
  set(exports ${CMAKE_CURRENT_SOURCE_DIR}/preload/exports.map)
  target_link_options(samesum_preload PRIVATE -Wl,--version-script=${exports})
  set_target_properties(samesum_preload PROPERTIES LINK_DEPENDS ${exports})
  place_beside_core(samesum_preload)
  install(TARGETS samesum_preload DESTINATION ${CMAKE_INSTALL_LIBDIR})
endif()

if(SAMESUM_FORTRAN)
  add_subdirectory(fortran)
endif()
if(SAMESUM_PYTHON_PACKAGE)
  add_subdirectory(python)
endif()
