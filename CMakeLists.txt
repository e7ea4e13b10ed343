cmake_minimum_required(VERSION 3.22)
project(perch VERSION 0.1.0 DESCRIPTION "Linear algebra on OpenCL" LANGUAGES CXX)

option(PERCH_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(PERCH_BUILD_BENCHMARKS "Build perch-bench" ${PROJECT_IS_TOP_LEVEL})
option(PERCH_BENCH_PEERS "Time other libraries beside Perch, where they are installed" ON)
option(PERCH_BUILD_EXAMPLES "Build the examples" ${PROJECT_IS_TOP_LEVEL})
option(PERCH_INSTALL "Add the rules that install and package Perch" ${PROJECT_IS_TOP_LEVEL})
option(PERCH_WARNINGS_AS_ERRORS "Fail on warnings in Perch's own programs" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The build type" FORCE)
endif()

find_package(OpenCL REQUIRED)
find_package(Boost 1.74 REQUIRED CONFIG)
find_package(Threads REQUIRED)
find_path(PERCH_CLHPP_INCLUDE_DIR CL/opencl.hpp HINTS ${OpenCL_INCLUDE_DIRS} REQUIRED)

add_library(perch INTERFACE)
add_library(perch::perch ALIAS perch)
target_compile_features(perch INTERFACE cxx_std_20)
foreach(root include backend kernels)
  target_include_directories(perch INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/${root}>)
endforeach()
target_include_directories(perch SYSTEM INTERFACE $<BUILD_INTERFACE:${PERCH_CLHPP_INCLUDE_DIR}>)
target_link_libraries(perch INTERFACE OpenCL::OpenCL Boost::headers Threads::Threads)

# A program and its plugins share one runtime through one symbol, which the program must export.
# The runtime may hold code of any of them, so none may be unloaded.
if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
  target_link_options(perch INTERFACE
    "$<IF:$<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>,LINKER:--export-dynamic-symbol=perch_process_1,LINKER:-znodelete>")
endif()

if(WIN32)
  target_link_libraries(perch INTERFACE advapi32)
  # A unit may have more functions than the plain format of objects has sections.
  target_compile_options(perch INTERFACE
    "$<$<COMPILE_LANG_AND_ID:CXX,MSVC>:/bigobj;/utf-8>" "$<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wa,-mbig-obj>")
endif()

include(cmake/perch-compiled.cmake)
perch_add_compiled(${PROJECT_SOURCE_DIR}/include)
include(cmake/warnings.cmake)
include(cmake/mpi.cmake)
include(cmake/suitesparse.cmake)
if(PERCH_BUILD_TESTS OR (PERCH_BUILD_BENCHMARKS AND PERCH_BENCH_PEERS))
  include(cmake/peers.cmake)
endif()

if(PERCH_BUILD_TESTS OR PERCH_BUILD_BENCHMARKS)
  add_subdirectory(benchmarks/check)
endif()
if(PERCH_BUILD_TESTS)
  enable_testing()
  include(cmake/skips.cmake)
  add_subdirectory(tests)
endif()
if(PERCH_BUILD_BENCHMARKS)
  add_subdirectory(benchmarks)
endif()
if(PERCH_BUILD_EXAMPLES)
  add_subdirectory(examples)
endif()
if(PERCH_INSTALL)
  include(cmake/install.cmake)
endif()
