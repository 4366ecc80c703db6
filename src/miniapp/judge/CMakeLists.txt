add_library(miniapp_judge STATIC causes_of_method.cpp causes_of_place.cpp evidence.cpp
  integrand_allowance.cpp judge.cpp layout.cpp scales.cpp tolerance.cpp)
target_link_libraries(miniapp_judge PUBLIC miniapp_model
  PRIVATE miniapp_arrays miniapp_kernels fmt::fmt)
