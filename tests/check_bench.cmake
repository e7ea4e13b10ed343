# Runs each subcommand of BENCH on small data, and reads back what it saved.
set(ENV{POCL_DEVICES} "pthread pthread cpu cpu")
execute_process(COMMAND ${BENCH} devices COMMAND_ERROR_IS_FATAL ANY)
foreach(arguments
    "gemm --size 33 --type float,half,complex --no-peers" "gemv --mib 1 --type float --no-peers"
    "stream --mib 1 --type float --no-peers" "transfer --mib 1" "latency" "threads --mib 1")
  separate_arguments(arguments)
  execute_process(COMMAND ${BENCH} ${arguments} --rounds 1 --json bench.json COMMAND_ERROR_IS_FATAL ANY)
  file(READ bench.json saved)
  string(JSON version GET "${saved}" version)
  string(JSON name GET "${saved}" results 0 contenders 0 name)
  string(JSON median GET "${saved}" results 0 contenders 0 median)
  if(NOT (version EQUAL 1 AND name STREQUAL "Perch" AND median GREATER 0))
    message(FATAL_ERROR "unexpected results of ${arguments}: ${saved}")
  endif()
endforeach()

set(ENV{PERCH_TUNING_DIR} tuned)
file(REMOVE_RECURSE tuned)
execute_process(COMMAND ${BENCH} tune --size 64 --rounds 1 COMMAND_ERROR_IS_FATAL ANY)
execute_process(COMMAND ${BENCH} gemm --size 33 --type float --no-peers --rounds 1
  ERROR_VARIABLE said COMMAND_ERROR_IS_FATAL ANY)
file(GLOB saved tuned/*.tuning)
if(NOT saved OR said MATCHES "ignoring")
  message(FATAL_ERROR "tune left no file that the library accepts: ${said}")
endif()

execute_process(COMMAND ${BENCH} gemm --json no/such/folder.json ERROR_VARIABLE said RESULT_VARIABLE status)
if(status EQUAL 0 OR NOT said MATCHES "no/such/folder.json")
  message(FATAL_ERROR "an unwritable file was not refused: ${said}")
endif()
