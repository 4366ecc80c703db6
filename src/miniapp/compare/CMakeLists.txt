add_library(miniapp_compare STATIC arrays.cpp compare.cpp differences.cpp pair.cpp runs.cpp)
target_link_libraries(miniapp_compare PUBLIC miniapp_model
  PRIVATE miniapp_arrays miniapp_h5 miniapp_judge miniapp_report fmt::fmt)
