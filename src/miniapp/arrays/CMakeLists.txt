find_package(ZLIB REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(MATIO REQUIRED matio)
# By path, and without its flags: they would bring in the serial HDF5 that it may be built on.
find_library(MATIO_LIBRARY matio HINTS ${MATIO_LIBDIR} REQUIRED)
pkg_check_modules(LIBZIP REQUIRED IMPORTED_TARGET libzip)
# liblzf's own build installs no description of itself.
find_path(LZF_INCLUDE_DIR lzf.h PATH_SUFFIXES liblzf REQUIRED)
find_library(LZF_LIBRARY lzf REQUIRED)

add_library(miniapp_arrays STATIC archive.cpp hdf5.cpp hdf5_dataset.cpp hdf5_sources.cpp
  input_file.cpp lines.cpp load.cpp matlab.cpp matlab4.cpp matlab5.cpp matlab73.cpp
  matlab_elements.cpp matrix_market.cpp netcdf.cpp npy.cpp number.cpp open.cpp printed_digits.cpp
  storage.cpp table.cpp table_header.cpp table_start.cpp text.cpp)
target_include_directories(miniapp_arrays SYSTEM PRIVATE ${MATIO_INCLUDEDIR} ${LZF_INCLUDE_DIR})
target_link_libraries(miniapp_arrays PUBLIC miniapp_h5
  PRIVATE ${MATIO_LIBRARY} ${LZF_LIBRARY} PkgConfig::LIBZIP fmt::fmt ZLIB::ZLIB)
