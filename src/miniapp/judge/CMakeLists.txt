add_library(miniapp_judge STATIC causes_of_method.cpp causes_of_place.cpp compare.cpp evidence.cpp
  integrand_allowance.cpp judge.cpp scales.cpp tolerance.cpp)
target_link_libraries(miniapp_judge PUBLIC miniapp_model
  PRIVATE miniapp_arrays miniapp_h5 miniapp_kernels fmt::fmt)
