add_library(miniapp_h5 STATIC attributes.cpp catalog.cpp datasets.cpp file_lock.cpp handle.cpp
  isolated.cpp result_reader.cpp result_writer.cpp transfer.cpp)
target_link_libraries(miniapp_h5 PUBLIC miniapp_model HDF5::HDF5 MPI::MPI_CXX PRIVATE fmt::fmt)
