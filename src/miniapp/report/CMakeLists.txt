find_package(Threads REQUIRED)

add_library(miniapp_report STATIC accuracy_sections.cpp chart.cpp console.cpp csv.cpp html.cpp
  machine_sections.cpp page.cpp suite.cpp table.cpp verdict_section.cpp)
target_link_libraries(miniapp_report PUBLIC miniapp_model fmt::fmt PRIVATE Threads::Threads)
