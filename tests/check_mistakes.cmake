# Compiles mistakes.cpp with COMPILER and FLAGS, and expects one message for each mistake.
execute_process(COMMAND ${COMPILER} ${FLAGS} -std=c++20 -fsyntax-only -DPERCH_MISTAKES
  ${CMAKE_CURRENT_LIST_DIR}/mistakes.cpp ERROR_VARIABLE output)
set(messages
  "use prod for the matrix product, element_prod"
  "different element types"
  "a vector cannot meet a matrix"
  "the two sides must both be"
  "a floating-point number needs"
  "not defined for the operands"
  "is read-only")
foreach(message IN LISTS messages)
  if(NOT output MATCHES "error: [^\n]*${message}")
    message(FATAL_ERROR "no error says '${message}':\n${output}")
  endif()
endforeach()
string(REGEX MATCHALL "error: " errors "${output}")
list(LENGTH errors count)
list(LENGTH messages expected)
if(NOT count EQUAL expected)
  message(FATAL_ERROR "${count} errors for ${expected} mistakes:\n${output}")
endif()
