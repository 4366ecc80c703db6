add_library(miniapp_run STATIC commands.cpp experiment.cpp group.cpp judging.cpp launch.cpp
  ledger.cpp limits.cpp measure.cpp memory.cpp output_path.cpp run_deck.cpp sensors.cpp stop.cpp
  suite.cpp text_output.cpp trial.cpp)
target_link_libraries(miniapp_run PUBLIC miniapp_h5 miniapp_judge miniapp_kernels miniapp_report
  PRIVATE miniapp_arrays miniapp_check miniapp_compare miniapp_deck samesum::core fmt::fmt
  ${CMAKE_DL_LIBS})
