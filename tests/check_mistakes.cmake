# Compiles mistakes.cpp with COMPILER and FLAGS, and expects one message for each mistake.
set(source ${CMAKE_CURRENT_LIST_DIR}/mistakes.cpp)
execute_process(COMMAND ${COMPILER} ${FLAGS} -std=c++20 -fsyntax-only -DPERCH_MISTAKES ${source}
  ERROR_VARIABLE output)
file(READ ${source} text)
string(REGEX MATCHALL "  // [^\n]*" messages "${text}")
list(TRANSFORM messages REPLACE "  // " "")
foreach(message IN LISTS messages)
  if(NOT output MATCHES "error: [^\n]*perch: [^\n]*${message}")
    message(FATAL_ERROR "no error says '${message}':\n${output}")
  endif()
endforeach()
string(REGEX MATCHALL "error: " errors "${output}")
list(LENGTH errors count)
list(LENGTH messages expected)
if(expected LESS 10 OR NOT count EQUAL expected)
  message(FATAL_ERROR "${count} errors for ${expected} mistakes:\n${output}")
endif()

execute_process(COMMAND ${COMPILER} ${FLAGS} -std=c++17 -fsyntax-only -Wfatal-errors ${source}
  ERROR_VARIABLE output)
if(NOT output MATCHES "error: [^\n]*-std=c\\+\\+20")
  message(FATAL_ERROR "the first error in C++17 does not ask for C++20:\n${output}")
endif()
