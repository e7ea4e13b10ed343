# Installs the three include roots as one, with files for find_package and pkg-config, and packages
# them with CPack. Everything installed is relocatable.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)
set(package_folder ${CMAKE_INSTALL_DATADIR}/cmake/perch)

install(DIRECTORY include/perch backend/perch kernels/perch TYPE INCLUDE)
install(FILES README.md LICENSE TYPE DOC)
install(DIRECTORY docs TYPE DOC)
install(TARGETS perch EXPORT perch-targets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(EXPORT perch-targets NAMESPACE perch:: DESTINATION ${package_folder})

if(TARGET perch-bench)
  set_target_properties(perch-bench PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS perch-bench)
endif()

# A program written against one release works with every later one.
write_basic_package_version_file(perch-config-version.cmake
  COMPATIBILITY AnyNewerVersion ARCH_INDEPENDENT)
install(FILES cmake/perch-config.cmake cmake/perch-compiled.cmake cmake/perch-find-mpi.cmake
  cmake/perch-find-suitesparse.cmake
  ${PROJECT_BINARY_DIR}/perch-config-version.cmake DESTINATION ${package_folder})

file(RELATIVE_PATH headers_from_pc
  ${CMAKE_INSTALL_FULL_DATADIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/perch.pc.in perch.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/perch.pc DESTINATION ${CMAKE_INSTALL_DATADIR}/pkgconfig)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ DEB)
  set(CPACK_PACKAGE_CONTACT "The Perch authors")
  set(CPACK_PACKAGE_VENDOR "The Perch authors")
  set(CPACK_PACKAGE_DESCRIPTION "A header-only C++20 library, and its benchmark program perch-bench.")
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION libdevel)
  set(CPACK_DEBIAN_PACKAGE_DEPENDS
    "libboost-dev (>= 1.74), opencl-clhpp-headers, ocl-icd-opencl-dev | opencl-dev")
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "pocl-opencl-icd | opencl-icd")
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ${PERCH_BUILD_BENCHMARKS})
  include(CPack)
endif()
