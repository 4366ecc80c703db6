add_library(miniapp_formula STATIC compiler.cpp parser.cpp)
target_link_libraries(miniapp_formula PUBLIC miniapp_kernels)
