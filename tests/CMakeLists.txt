find_package(doctest REQUIRED)
find_package(Eigen3 3.4 REQUIRED NO_MODULE)

# Optimising most tests costs more time than it saves.
add_library(perch_test_options INTERFACE)
target_link_libraries(perch_test_options INTERFACE perch::perch doctest::doctest Eigen3::Eigen)
target_include_directories(perch_test_options INTERFACE .)
target_compile_options(perch_test_options INTERFACE
  -Wall -Wextra -O0 $<$<BOOL:${PERCH_WARNINGS_AS_ERRORS}>:-Werror>)

# How the tests have the library, unless one is to try a mode of its own.
option(PERCH_TEST_HEADER_ONLY "Build the tests without perch::compiled" OFF)
add_library(perch_bodies INTERFACE)
if(NOT PERCH_TEST_HEADER_ONLY)
  target_link_libraries(perch_bodies INTERFACE perch::compiled)
endif()

add_library(perch_test_support STATIC main.cpp)
target_link_libraries(perch_test_support PUBLIC perch_test_options)

# Adds doctest suites, each in a file of its own name, to a program that several folders may share.
# A program is one unit, since each unit compiles Perch's headers, Eigen and doctest again.
function(perch_add_suites program)
  if(NOT TARGET ${program})
    add_executable(${program})
    target_link_libraries(${program} PRIVATE perch_test_support perch_bodies)
    set_target_properties(${program} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
    perch_report_skips(${program})
  endif()
  list(TRANSFORM ARGN APPEND .cpp OUTPUT_VARIABLE sources)
  target_sources(${program} PRIVATE ${sources})
  foreach(suite IN LISTS ARGN)
    add_test(NAME ${suite} COMMAND ${program} --test-suite=${suite})
    set_tests_properties(${suite} PROPERTIES SKIP_RETURN_CODE 77)
  endforeach()
endfunction()

# Suites that need another library have a program apart, so that installing one rebuilds no other.
function(perch_add_optional_suite suite library package)
  if(TARGET ${library})
    perch_add_suites(perch-optional-tests ${suite})
    target_link_libraries(perch-optional-tests PRIVATE ${library})
  else()
    perch_add_skip(${suite} ${package})
  endif()
endfunction()

# For a program that spends its time on references, on the host.
add_library(perch_optimised INTERFACE)
target_compile_options(perch_optimised INTERFACE -O1)

perch_add_suites(perch-tests
  containers views tuning kernel_safety element_functions reductions short_lines generators fusion planner reverse_and_prod_of
  random_expressions custom migration memory threads model_check)
perch_add_suites(perch-product-tests products product_variants product_methods)
target_link_libraries(perch-product-tests PRIVATE perch_test_options perch_optimised)
add_test(NAME huge COMMAND perch-tests --test-suite=huge)

# The suites that exercise the runtime, again under each sanitizer.
option(PERCH_SANITIZED_TESTS "Also build and run the runtime's tests under sanitizers" OFF)
if(PERCH_SANITIZED_TESTS)
  foreach(name address thread)
    add_executable(perch-${name}-tests main.cpp migration.cpp memory.cpp threads.cpp model_check.cpp)
    set(flags -fsanitize=${name}$<$<STREQUAL:${name},address>:$<COMMA>undefined>
      -fno-sanitize-recover=all)
    target_link_libraries(perch-${name}-tests PRIVATE perch_test_options)
    target_compile_options(perch-${name}-tests PRIVATE ${flags} -g1)
    target_link_options(perch-${name}-tests PRIVATE ${flags})
    set_target_properties(perch-${name}-tests PROPERTIES UNITY_BUILD ON)
    add_test(NAME sanitized_${name} COMMAND perch-${name}-tests --test-suite-exclude=huge)
    set(driver suppressions=${CMAKE_CURRENT_SOURCE_DIR}/driver_${name}.supp)
    set_tests_properties(sanitized_${name} PROPERTIES
      ENVIRONMENT $<IF:$<STREQUAL:${name},address>,LSAN,TSAN>_OPTIONS=${driver})
  endforeach()
endif()

# Runs a suite under Oclgrind instead, as the smallest GPU that Perch supports.
option(PERCH_TEST_SAFETY_NATIVELY "Run the suites that are for Oclgrind on the devices too" OFF)
find_program(OCLGRIND oclgrind NO_CACHE)
function(perch_add_oclgrind program suite)
  if(NOT OCLGRIND)
    perch_add_skip(oclgrind_${suite} "Oclgrind")
    return()
  endif()
  if(NOT PERCH_TEST_SAFETY_NATIVELY)
    set_tests_properties(${suite} PROPERTIES DISABLED ON)
  endif()
  add_test(NAME oclgrind_${suite} COMMAND ${OCLGRIND} --data-races --check-api --max-wgsize 256
    --local-mem-size 32768 $<TARGET_FILE:${program}> --test-suite=${suite})
  set_tests_properties(oclgrind_${suite} PROPERTIES
    FAIL_REGULAR_EXPRESSION "Invalid|Unaligned|data race|divergence|Oclgrind - |OCLGRIND FATAL")
endfunction()
perch_add_oclgrind(perch-tests kernel_safety)

# Each module has its tests in a folder.
file(GLOB modules CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(module IN LISTS modules)
  cmake_path(GET module PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()

set(includes "$<TARGET_PROPERTY:perch,INTERFACE_INCLUDE_DIRECTORIES>;${Boost_INCLUDE_DIRS}")
add_test(NAME mistakes COMMAND ${CMAKE_COMMAND} -DCOMPILER=${CMAKE_CXX_COMPILER}
  "-DFLAGS=-I$<JOIN:${includes},;-I>" -P ${CMAKE_CURRENT_SOURCE_DIR}/check_mistakes.cmake)

if(PERCH_BUILD_BENCHMARKS)
  add_test(NAME bench COMMAND ${CMAKE_COMMAND} -DBENCH=$<TARGET_FILE:perch-bench>
    -P ${CMAKE_CURRENT_SOURCE_DIR}/check_bench.cmake)
  if(PERCH_BENCH_PEERS)
    add_test(NAME bench_peers COMMAND ${CMAKE_COMMAND} -DBENCH=$<TARGET_FILE:perch-bench>
      "-DPEERS=$<TARGET_PROPERTY:perch-bench,PERCH_PEERS>" -P ${CMAKE_CURRENT_SOURCE_DIR}/check_peers.cmake)
    set_tests_properties(bench_peers PROPERTIES SKIP_REGULAR_EXPRESSION "^Skipped")
  endif()
endif()

# Each module's header is compiled alone, to show that it includes what it needs.
option(PERCH_ALL_HEADERS "Have perch-headers compile every other header too" OFF)
set(header_units "")
foreach(root include backend)
  file(GLOB_RECURSE headers CONFIGURE_DEPENDS
    RELATIVE ${PROJECT_SOURCE_DIR}/${root} ${PROJECT_SOURCE_DIR}/${root}/*.hpp)
  if(NOT PERCH_ALL_HEADERS)
    list(FILTER headers INCLUDE REGEX
      "^perch/(matrix|fuse|dense|sparse|solvers|eigensolvers|multi_device|io|mpi|eigen|ublas).hpp")
  endif()
  # Each of these is already a unit of perch::compiled.
  list(FILTER headers EXCLUDE REGEX "^perch/src/")
  if(NOT TARGET perch::mpi)
    list(FILTER headers EXCLUDE REGEX "^perch/(distributed/)?mpi")
  endif()
  if(NOT TARGET perch::suitesparse)
    list(FILTER headers EXCLUDE REGEX "^perch/(suitesparse|sparse/direct/)")
  endif()
  foreach(header IN LISTS headers)
    file(CONFIGURE OUTPUT headers/${header}.cpp CONTENT "#include <${header}>\n")
    set(unit ${CMAKE_CURRENT_BINARY_DIR}/headers/${header}.cpp)
    list(APPEND header_units ${unit})
    # Only a public header brings the bodies that it declares.
    if(header MATCHES "^perch/(.*/|src\\.hpp)")
      set_source_files_properties(${unit} PROPERTIES COMPILE_DEFINITIONS PERCH_SEPARATE_COMPILATION)
    endif()
  endforeach()
endforeach()
add_library(perch-headers OBJECT EXCLUDE_FROM_ALL ${header_units} mistakes.cpp)
target_link_libraries(perch-headers PRIVATE perch_strict Eigen3::Eigen $<TARGET_NAME_IF_EXISTS:perch::mpi>)
target_compile_options(perch-headers PRIVATE -O0)
target_precompile_headers(perch-headers PRIVATE dependencies.hpp)
set_source_files_properties(mistakes.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON)  # For clang-tidy.
