add_library(miniapp_check STATIC golden.cpp)
target_link_libraries(miniapp_check PUBLIC miniapp_formula)
