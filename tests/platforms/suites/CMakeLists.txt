# The tests that scripts/check-platforms runs on other platforms than the host's own.
cmake_minimum_required(VERSION 3.22)
project(perch_platform_tests LANGUAGES CXX)

if(CMAKE_CROSSCOMPILING)
  # The host's packages name this folder, but its C library is not the target's.
  list(APPEND CMAKE_CXX_IMPLICIT_INCLUDE_DIRECTORIES /usr/include)
endif()

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
set(tests ${PROJECT_SOURCE_DIR}/../..)
add_subdirectory(${tests}/.. perch)
find_package(doctest REQUIRED)
find_package(Eigen3 3.4 REQUIRED NO_MODULE)
enable_testing()

add_library(test_main OBJECT ${tests}/main.cpp)
target_include_directories(test_main PUBLIC ${tests})
target_link_libraries(test_main PUBLIC perch::compiled doctest::doctest Eigen3::Eigen)

# A program of suites, each given as its file without `.cpp`.
function(add_suites program)
  add_executable(${program})
  target_link_libraries(${program} PRIVATE test_main)
  set_target_properties(${program} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  foreach(file IN LISTS ARGN)
    cmake_path(GET file FILENAME suite)
    target_sources(${program} PRIVATE ${tests}/${file}.cpp)
    add_test(NAME ${suite} COMMAND ${program} --test-suite=${suite})
  endforeach()
endfunction()

add_suites(file-tests interop/matrix_market interop/npy interop/output_files cache/cache_files)
if(NOT WIN32)
  return()
endif()

# In one unit, the names of Eigen's templates would overflow the table of an object file.
add_suites(core-tests containers views reductions fusion)
add_suites(runtime-tests custom tuning migration memory threads)
add_suites(product-tests products)

# The plugin is header-only, and the program is not.
add_library(plugin MODULE ${tests}/process/plugin.cpp)
target_link_libraries(plugin PRIVATE perch::perch)
add_executable(process-tests ${tests}/process/scenarios.cpp ${tests}/process/other_unit.cpp)
target_link_libraries(process-tests PRIVATE perch::compiled)
set_source_files_properties(${tests}/process/other_unit.cpp PROPERTIES
  COMPILE_DEFINITIONS PERCH_TEST_LOADER_IS_1_2)
foreach(scenario exit two_units plugin device_variable)
  add_test(NAME process_${scenario} COMMAND process-tests ${scenario} $<TARGET_FILE_NAME:plugin>)
endforeach()
# The status must match a pattern of the shell.
function(add_exits statuses)
  foreach(way IN LISTS ARGN)
    add_test(NAME process_exit_${way} COMMAND sh -c "\"$@\"; case $? in ${statuses}) ;; *) false; esac" -
      ${CMAKE_CROSSCOMPILING_EMULATOR} $<TARGET_FILE:process-tests> exit_status ${way})
    set_tests_properties(process_exit_${way} PROPERTIES TIMEOUT 120)
  endforeach()
endfunction()
# `slow_chain` is not among these, since on Windows callbacks have only 2 s to end.
add_exits(3 callback brief_callback worker worker_while_others_compile other_thread joined_worker)
# Windows blocks a second `exit` until the first has run its handlers, and then either may win.
add_exits([13] callback_while_main_returns)
add_executable(plain-host ${tests}/platforms/plain_host.cpp)
target_compile_features(plain-host PRIVATE cxx_std_20)
add_test(NAME process_plain_host COMMAND plain-host $<TARGET_FILE_NAME:plugin>)

if(TARGET perch-bench)
  # Unoptimised and in one unit, its names would overflow that table too.
  set_target_properties(perch-bench PROPERTIES UNITY_BUILD_MODE BATCH UNITY_BUILD_BATCH_SIZE 10)
  add_test(NAME bench COMMAND perch-bench read --entries 1000 --json "é Ж 行.json")
  add_test(NAME bench_show COMMAND perch-bench show "é Ж 行.json")
  set_tests_properties(bench_show PROPERTIES DEPENDS bench)
endif()
