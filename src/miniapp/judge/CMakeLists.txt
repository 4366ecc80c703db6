add_library(miniapp_judge STATIC causes_of_method.cpp causes_of_place.cpp evidence.cpp honest.cpp
  inquiry.cpp integrand_allowance.cpp judge.cpp layout.cpp lineup.cpp lost_terms.cpp orders.cpp
  partial_sums.cpp precision.cpp scales.cpp tally.cpp terms.cpp tolerance.cpp verdict_text.cpp)
# Replaying a loop needs the processor's own fused multiply-add to be quick.
target_compile_options(miniapp_judge PRIVATE ${SAMESUM_CPU_FLAGS})
target_link_libraries(miniapp_judge PUBLIC miniapp_model PRIVATE miniapp_arrays fmt::fmt)
