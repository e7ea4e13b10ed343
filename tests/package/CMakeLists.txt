# Checks of the project as it ships: its packages, its layers and its manual.
if(PERCH_INSTALL)
  add_test(NAME package COMMAND ${CMAKE_COMMAND} -DSOURCE=${PROJECT_SOURCE_DIR}
    -DBUILD=${PROJECT_BINARY_DIR} -DVERSION=${PROJECT_VERSION} -DCOMPILER=${CMAKE_CXX_COMPILER}
    -DWITH_BENCH=${PERCH_BUILD_BENCHMARKS} -P ${CMAKE_CURRENT_SOURCE_DIR}/check_package.cmake)
endif()

add_test(NAME layers COMMAND ${PROJECT_SOURCE_DIR}/scripts/check-layers)
add_test(NAME snippets COMMAND ${PROJECT_SOURCE_DIR}/scripts/check-snippets)

find_program(DOXYGEN doxygen)
if(DOXYGEN)
  add_test(NAME reference COMMAND ${DOXYGEN} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
else()
  message(STATUS "Doxygen is not installed, so the reference is not checked")
endif()
