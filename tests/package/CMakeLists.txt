# Checks of the project as it ships: its packages, its layers and its manual.
function(add_check name script)
  add_test(NAME ${name} COMMAND ${CMAKE_COMMAND} -DSOURCE=${PROJECT_SOURCE_DIR}
    -DBUILD=${PROJECT_BINARY_DIR} -DWORK=${CMAKE_CURRENT_BINARY_DIR}/${name}
    -DVERSION=${PROJECT_VERSION} -DCOMPILER=${CMAKE_CXX_COMPILER}
    -DWITH_BENCH=${PERCH_BUILD_BENCHMARKS} -P ${CMAKE_CURRENT_SOURCE_DIR}/${script}.cmake)
endfunction()

if(PERCH_INSTALL)
  add_check(package check_package)

  find_program(DPKG_SHLIBDEPS dpkg-shlibdeps)
  find_program(FILE_COMMAND file)
  if(DPKG_SHLIBDEPS AND FILE_COMMAND)
    add_check(package_deb check_deb)
  else()
    perch_add_skip(package_deb "dpkg-dev and file")
  endif()
endif()

add_test(NAME layers COMMAND ${PROJECT_SOURCE_DIR}/scripts/check-layers)
add_test(NAME snippets COMMAND ${PROJECT_SOURCE_DIR}/scripts/check-snippets)

find_program(DOXYGEN doxygen)
if(DOXYGEN)
  add_test(NAME reference COMMAND ${DOXYGEN} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
else()
  perch_add_skip(reference "Doxygen")
endif()
