find_package(doctest REQUIRED)
find_package(Eigen3 3.4 REQUIRED NO_MODULE)

# Optimising the tests further costs more time than it saves.
add_library(perch_test_options INTERFACE)
target_link_libraries(perch_test_options INTERFACE perch::perch doctest::doctest Eigen3::Eigen)
target_compile_options(perch_test_options INTERFACE
  -Wall -Wextra -O1 $<$<BOOL:${PERCH_WARNINGS_AS_ERRORS}>:-Werror>)

add_library(perch_test_support STATIC main.cpp)
target_link_libraries(perch_test_support PUBLIC perch_test_options)

# Each file is a doctest suite of its own name.
set(suites
  containers views products product_variants tuning kernel_safety element_functions reductions generators fusion
  random_expressions custom migration memory threads model_check)
list(TRANSFORM suites APPEND .cpp OUTPUT_VARIABLE sources)
add_executable(perch-tests ${sources})
target_link_libraries(perch-tests PRIVATE perch_test_support)
target_precompile_headers(perch-tests PRIVATE support.hpp)
option(PERCH_UNITY_TESTS "Compile the suites in two units, which is quicker to lint" OFF)
set_target_properties(perch-tests PROPERTIES UNITY_BUILD ${PERCH_UNITY_TESTS} UNITY_BUILD_BATCH_SIZE 8)
foreach(suite IN LISTS suites ITEMS huge)
  add_test(NAME ${suite} COMMAND perch-tests --test-suite=${suite})
endforeach()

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

add_executable(perch-fault-tests faults.cpp)
target_link_libraries(perch-fault-tests PRIVATE perch_test_support ${CMAKE_DL_LIBS})
add_test(NAME faults COMMAND perch-fault-tests)

find_program(OCLGRIND oclgrind)
if(OCLGRIND)
  add_test(NAME oclgrind COMMAND ${OCLGRIND} --data-races --check-api --max-wgsize 256
    --local-mem-size 32768 $<TARGET_FILE:perch-tests> --test-suite=kernel_safety)
  set_tests_properties(oclgrind PROPERTIES
    FAIL_REGULAR_EXPRESSION "Invalid|Unaligned|data race|divergence|Oclgrind - |OCLGRIND FATAL")
else()
  message(STATUS "Oclgrind is not installed, so kernels' bounds and races go unchecked")
endif()

add_library(perch-test-plugin MODULE process/plugin.cpp)
set_target_properties(perch-test-plugin PROPERTIES CXX_VISIBILITY_PRESET hidden)
add_executable(perch-process-tests process/scenarios.cpp process/other_unit.cpp)
foreach(target perch-test-plugin perch-process-tests)
  target_link_libraries(${target} PRIVATE perch_strict ${CMAKE_DL_LIBS})
  target_compile_options(${target} PRIVATE -O0)
endforeach()
foreach(scenario exit two_units plugin fork no_driver device_variable)
  add_test(NAME process_${scenario}
    COMMAND perch-process-tests ${scenario} $<TARGET_FILE:perch-test-plugin>)
endforeach()
add_test(NAME process_trace COMMAND ${CMAKE_COMMAND} -DPROGRAM=$<TARGET_FILE:perch-process-tests>
  -P ${CMAKE_CURRENT_SOURCE_DIR}/process/check_trace.cmake)

set(includes "$<TARGET_PROPERTY:perch,INTERFACE_INCLUDE_DIRECTORIES>;${Boost_INCLUDE_DIRS}")
add_test(NAME mistakes COMMAND ${CMAKE_COMMAND} -DCOMPILER=${CMAKE_CXX_COMPILER}
  "-DFLAGS=-I$<JOIN:${includes},;-I>" -P ${CMAKE_CURRENT_SOURCE_DIR}/check_mistakes.cmake)

if(PERCH_BUILD_BENCHMARKS)
  add_test(NAME bench COMMAND ${CMAKE_COMMAND} -DBENCH=$<TARGET_FILE:perch-bench>
    -P ${CMAKE_CURRENT_SOURCE_DIR}/check_bench.cmake)
endif()

# Each header is compiled alone, to show that it includes what it needs.
set(header_units "")
foreach(root include backend)
  file(GLOB_RECURSE headers CONFIGURE_DEPENDS
    RELATIVE ${PROJECT_SOURCE_DIR}/${root} ${PROJECT_SOURCE_DIR}/${root}/*.hpp)
  foreach(header IN LISTS headers)
    file(CONFIGURE OUTPUT headers/${header}.cpp CONTENT "#include <${header}>\n")
    list(APPEND header_units ${CMAKE_CURRENT_BINARY_DIR}/headers/${header}.cpp)
  endforeach()
endforeach()
add_library(perch-headers OBJECT EXCLUDE_FROM_ALL ${header_units} mistakes.cpp)
target_link_libraries(perch-headers PRIVATE perch_strict Eigen3::Eigen)
target_compile_options(perch-headers PRIVATE -O0)
