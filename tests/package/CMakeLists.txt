# Checks of the project as it ships: its packages, its layers and its manual.
function(add_check name script)
  add_test(NAME ${name} COMMAND ${CMAKE_COMMAND} -DSOURCE=${PROJECT_SOURCE_DIR}
    -DBUILD=${PROJECT_BINARY_DIR} -DWORK=${CMAKE_CURRENT_BINARY_DIR}/${name}
    -DVERSION=${PROJECT_VERSION} -DCOMPILER=${CMAKE_CXX_COMPILER} -DGENERATOR=${CMAKE_GENERATOR}
    -DWITH_BENCH=${PERCH_BUILD_BENCHMARKS} -P ${CMAKE_CURRENT_SOURCE_DIR}/${script}.cmake)
endfunction()

add_check(optional_dependencies check_optional)

if(PERCH_INSTALL)
  find_package(Git QUIET)
  if(GIT_FOUND AND PKG_CONFIG_FOUND)
    add_check(package check_package)
  else()
    perch_add_skip(package "git and pkg-config")
  endif()

  find_program(DPKG_SHLIBDEPS dpkg-shlibdeps NO_CACHE)
  find_program(FILE_COMMAND file NO_CACHE)
  if(DPKG_SHLIBDEPS AND FILE_COMMAND)
    add_check(package_deb check_deb)
  else()
    perch_add_skip(package_deb "dpkg-dev and file")
  endif()
endif()

add_test(NAME layers COMMAND ${PROJECT_SOURCE_DIR}/scripts/check-layers)
add_test(NAME snippets COMMAND ${PROJECT_SOURCE_DIR}/scripts/check-snippets)

find_program(DOXYGEN doxygen NO_CACHE)
if(DOXYGEN)
  add_test(NAME reference COMMAND ${DOXYGEN} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
else()
  perch_add_skip(reference "Doxygen")
endif()
