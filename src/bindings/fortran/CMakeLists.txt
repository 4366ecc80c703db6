# Adds the procedures of a file in specifics/ to the module. Each joins the generic call that its
# name starts with.
function(add_specifics file tag)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS specifics/${file}.f90.in)
  file(READ specifics/${file}.f90.in text)
  string(CONFIGURE "${text}" text @ONLY)
  string(REGEX MATCHALL "[a-z0-9_]+_${tag}" names "${text}")
  foreach(name ${names})
    string(REGEX MATCH "^[a-z0-9]+" generic ${name})
    string(APPEND interfaces
      "  interface samesum_${generic}\n    module procedure ${name}\n  end interface\n")
  endforeach()
  set(interfaces "${interfaces}" PARENT_SCOPE)
  set(procedures "${procedures}${text}" PARENT_SCOPE)
endfunction()

set(interfaces "")
set(procedures "")
set(comm_types "integer, optional" "type(MPI_Comm)")
set(handles comm comm%MPI_VAL)
set(mpi_modules mpi mpi_f08)
foreach(kind c_float c_double)
  add_specifics(matmul ${kind})
  foreach(comm_type handle mpi_module IN ZIP_LISTS comm_types handles mpi_modules)
    add_specifics(totals ${kind}_${mpi_module})
  endforeach()
  set(colons :)
  set(extents "")  # of a result, which has those of its operand without dim
  foreach(rank RANGE 1 15)
    list(JOIN extents ", &\n      " shape)
    string(REGEX REPLACE "^(.+)$" "(\\1)" shape_of_array "${shape}")
    string(REPLACE array x shape_of_x "${shape_of_array}")
    add_specifics(accumulate ${kind}_${rank})
    foreach(comm_type handle mpi_module IN ZIP_LISTS comm_types handles mpi_modules)
      add_specifics(reductions ${kind}_${rank}_${mpi_module})
    endforeach()
    string(APPEND colons ", :")
    math(EXPR next "${rank} + 1")
    list(APPEND extents
      "merge(size(array, ${rank}, c_int64_t), size(array, ${next}, c_int64_t), dim > ${rank})")
  endforeach()
endforeach()
configure_file(samesum.f90.in samesum.f90 @ONLY)

# Descriptors differ between Fortran compilers, and the rest of that header's folder is not for C++.
get_filename_component(compiler_folder ${CMAKE_Fortran_COMPILER} DIRECTORY)
execute_process(COMMAND ${CMAKE_Fortran_COMPILER} -print-file-name=include
  OUTPUT_VARIABLE own_headers OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
find_file(SAMESUM_FORTRAN_BINDING_HEADER ISO_Fortran_binding.h REQUIRED
  HINTS ${own_headers} ${compiler_folder}/../include/flang ${CMAKE_Fortran_IMPLICIT_INCLUDE_DIRECTORIES})
configure_file(${SAMESUM_FORTRAN_BINDING_HEADER} binding/ISO_Fortran_binding.h COPYONLY)
add_library(samesum_fortran_descriptors OBJECT descriptors.cpp)
target_include_directories(samesum_fortran_descriptors SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/binding)
target_link_libraries(samesum_fortran_descriptors PRIVATE samesum_inside)

set(modules ${PROJECT_BINARY_DIR}/fortran)
add_library(samesum_fortran SHARED ${CMAKE_CURRENT_BINARY_DIR}/samesum.f90
  $<TARGET_OBJECTS:samesum_fortran_descriptors>)
target_link_libraries(samesum_fortran PRIVATE samesum_core)
target_include_directories(samesum_fortran INTERFACE
  $<BUILD_INTERFACE:${modules}> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}/samesum/fortran>)
# The project's flags are for C++. The procedures only forward, so there is little to optimise.
set_target_properties(samesum_fortran PROPERTIES Fortran_MODULE_DIRECTORY ${modules}
  COMPILE_OPTIONS "-O1;$<$<Fortran_COMPILER_ID:GNU>:-frecursive>")
place_beside_core(samesum_fortran VERSIONED)
export_as(fortran samesum_fortran)
install(FILES ${modules}/samesum.mod DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/samesum/fortran)
install_pkg_config(samesum-fortran -lsamesum_fortran /samesum/fortran)
