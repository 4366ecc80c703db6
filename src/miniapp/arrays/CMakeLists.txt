find_package(ZLIB REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(MATIO REQUIRED matio)
# By path, and without its flags: they would bring in the serial HDF5 that it may be built on.
find_library(MATIO_LIBRARY matio HINTS ${MATIO_LIBDIR} REQUIRED)

add_library(miniapp_arrays STATIC dialect.cpp hdf5.cpp input_file.cpp load.cpp matlab.cpp
  matlab_elements.cpp matrix_market.cpp npy.cpp number.cpp open.cpp storage.cpp text.cpp)
target_include_directories(miniapp_arrays SYSTEM PUBLIC ${MATIO_INCLUDEDIR})
target_link_libraries(miniapp_arrays PUBLIC miniapp_h5 ${MATIO_LIBRARY} PRIVATE fmt::fmt ZLIB::ZLIB)
