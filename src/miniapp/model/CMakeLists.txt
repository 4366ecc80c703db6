add_library(miniapp_model STATIC attributes.cpp names.cpp placement.cpp problem.cpp record.cpp
  sparse.cpp)
target_include_directories(miniapp_model PUBLIC ${PROJECT_SOURCE_DIR}/src)
target_compile_options(miniapp_model PUBLIC -ffp-contract=off)
