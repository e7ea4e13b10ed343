perch_add_suites(perch-cache-tests cache_files cached_programs)
target_link_libraries(perch-cache-tests PRIVATE perch_test_options ${CMAKE_DL_LIBS})

# No test uses the user's cache. This script sets CTest's own environment, which every test
# inherits. CMake cannot set a variable to nothing, so what turns the cache off is not a folder.
set_property(DIRECTORY APPEND PROPERTY TEST_INCLUDE_FILES ${CMAKE_CURRENT_SOURCE_DIR}/environment.cmake)
