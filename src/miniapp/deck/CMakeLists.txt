find_package(yaml-cpp REQUIRED)
if(NOT TARGET yaml-cpp::yaml-cpp)  # Before 0.8.
  add_library(yaml-cpp::yaml-cpp ALIAS yaml-cpp)
endif()

add_library(miniapp_deck STATIC deck.cpp file_keys.cpp integrals.cpp
  keys.cpp operands.cpp sizes.cpp value.cpp)
target_link_libraries(miniapp_deck PUBLIC miniapp_model
  PRIVATE miniapp_arrays miniapp_formula miniapp_kernels yaml-cpp::yaml-cpp fmt::fmt)
