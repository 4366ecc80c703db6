add_library(miniapp_h5 STATIC attributes.cpp handle.cpp result_reader.cpp result_writer.cpp)
target_link_libraries(miniapp_h5 PUBLIC miniapp_model HDF5::HDF5 MPI::MPI_CXX PRIVATE fmt::fmt)
