# What cannot run on this machine appears in CTest as skipped, and never as passed or not at all.

# Stands in for a test that lacks something.
function(perch_add_skip name needed)
  add_test(NAME ${name} COMMAND ${CMAKE_COMMAND} -E echo "Skipped: needs ${needed}")
  set_tests_properties(${name} PROPERTIES SKIP_REGULAR_EXPRESSION "^Skipped" LABELS absent)
endfunction()

# Gives each case that a doctest program skips a line of its own. The program is asked whenever
# CTest starts, since the answer depends on the environment.
function(perch_report_skips program)
  set(folder ${PROJECT_BINARY_DIR}/tests)
  # As an expression, the folder is the same for every configuration.
  set_target_properties(${program} PROPERTIES RUNTIME_OUTPUT_DIRECTORY $<1:${folder}>)
  set(script ${CMAKE_CURRENT_BINARY_DIR}/${program}-skips.cmake)
  file(CONFIGURE OUTPUT ${script} @ONLY CONTENT [[
execute_process(COMMAND "@folder@/@program@" --list-test-cases OUTPUT_VARIABLE said ERROR_QUIET)
string(REPLACE ";" "," said "${said}")
string(REGEX MATCHALL "skipped: [^\n]*" skips "${said}")
string(REPLACE "skipped: " "" skips "${skips}")
foreach(name IN LISTS skips)
  add_test("${name}" "@CMAKE_COMMAND@" -E echo Skipped)
  set_tests_properties("${name}" PROPERTIES SKIP_REGULAR_EXPRESSION "^Skipped")
endforeach()
]])
  set_property(DIRECTORY APPEND PROPERTY TEST_INCLUDE_FILES ${script})
endfunction()
