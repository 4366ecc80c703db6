add_library(miniapp_compare STATIC compare.cpp)
target_link_libraries(miniapp_compare PUBLIC miniapp_model
  PRIVATE miniapp_arrays miniapp_h5 miniapp_judge fmt::fmt)
