include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/samesum)
install(DIRECTORY src/samesum TYPE INCLUDE FILES_MATCHING PATTERN *.hpp)
# A Kokkos that is part of the same build may have no export set for these to refer to.
if(SAMESUM_KOKKOS)
  get_target_property(kokkos_is_installed Kokkos::kokkos IMPORTED)
endif()
if(kokkos_is_installed OR NOT SAMESUM_KOKKOS)
  install(EXPORT samesum NAMESPACE samesum:: FILE samesumTargets.cmake DESTINATION ${package_dir})
endif()
configure_package_config_file(cmake/samesumConfig.cmake.in samesumConfig.cmake
  INSTALL_DESTINATION ${package_dir})
write_basic_package_version_file(samesumConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/samesumConfig.cmake
  ${PROJECT_BINARY_DIR}/samesumConfigVersion.cmake DESTINATION ${package_dir})

if(SAMESUM_MINIAPP)
  install(TARGETS miniapp)
  install(DIRECTORY inputs DESTINATION ${CMAKE_INSTALL_DATADIR}/samesum USE_SOURCE_PERMISSIONS)
  install(PROGRAMS scripts/scaling DESTINATION ${CMAKE_INSTALL_DATADIR}/samesum/scripts)
endif()
install(FILES README.md CHANGELOG.md LICENSE TYPE DOC)
install(DIRECTORY docs TYPE DOC)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  include(CPack)
endif()
