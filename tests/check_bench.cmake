# Runs each subcommand of BENCH on small data, and reads back what it saved.
set(ENV{POCL_DEVICES} "pthread pthread cpu cpu")
execute_process(COMMAND ${BENCH} devices COMMAND_ERROR_IS_FATAL ANY)
foreach(arguments
    "gemm --size 33 --type float,half,int8,complex --no-peers" "gemv --mib 1 --type float --no-peers"
    "stream --mib 1 --type float --no-peers" "transfer --mib 1" "latency" "threads --mib 1"
    "read --entries 1000" "split -n 32" "out-of-core --mib 2 -n 40"
    "sort --mib 1 --type float" "spmv --size 6 --no-peers" "solve --size 6 --preconditioner none --no-peers"
    "solve --problem elasticity --size 4 --preconditioner amg --no-peers --save-problem problem"
    "fft --only rows --size 60 --mib 1 --type float --no-peers"
    "jobs --network 9,8,3,4 --softmax 4,3 --grid 8" "gemm --random 1 --seed 3 --type float"
    "jobs --suite --only norms,scans,nearest,batches,sparse --size 5 --mib 1"
    "sparse-algebra --size 4 --no-peers" "factor --only lu --size 20 --no-peers")
  separate_arguments(arguments)
  execute_process(COMMAND ${BENCH} ${arguments} --rounds 1 --json bench.json COMMAND_ERROR_IS_FATAL ANY)
  file(READ bench.json saved)
  string(JSON version GET "${saved}" version)
  string(JSON name GET "${saved}" results 0 contenders 0 name)
  string(JSON median GET "${saved}" results 0 contenders 0 median)
  if(NOT (version EQUAL 1 AND name MATCHES "^Perch" AND median GREATER 0))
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

# Runs BENCH, and expects an exit status and a pattern in what it prints.
function(expect wanted pattern)
  execute_process(COMMAND ${BENCH} ${ARGN} OUTPUT_VARIABLE said ERROR_VARIABLE said RESULT_VARIABLE status)
  if(NOT status EQUAL wanted OR NOT said MATCHES "${pattern}")
    message(FATAL_ERROR "${ARGN} ended with ${status}, and should have said ${pattern}: ${said}")
  endif()
endfunction()

expect(1 "no/such/folder.json" gemm --json no/such/folder.json)
expect(0 "right .* transfer/.*None of" check --quick --only transfer/ --report check.txt)
file(READ check.txt report)
if(NOT report MATCHES "^perch-check 1\n.*\ndriver: .*\nfailures: 0\n")
  message(FATAL_ERROR "unexpected report of check: ${report}")
endif()
expect(1 "no case has" check --only nothing)
expect(0 "gemm --size [0-9,]+\n" all --list)
expect(0 "float multiply-add +[1-9]" ceilings --mib 1 --rounds 1 --json ceilings.json)
expect(0 "float triad +[0-9]" show ceilings.json)

# Results as the first release saved them, with names that would be markup.
set(first [[{"format": "perch-bench", "version": 1, "perch": "0.1.0",
  "device": "<script>&", "driver": "\"><b>", "results": [
  {"work": "<img> 64x64", "unit": "<i>", "higher_is_better": true, "contenders": [
    {"name": "Perch", "median": 2, "spread": 1, "perch_ratio": 1, "samples": [1, 2, 3]},
    {"name": "</svg><u>", "median": 1, "spread": 0, "perch_ratio": 2, "samples": [1], "error": 0}]},
  {"work": "<img> 128x128", "unit": "<i>", "higher_is_better": true, "contenders": [
    {"name": "Perch", "median": 8, "spread": 0, "perch_ratio": 1, "samples": [8]}]}]}]])
file(WRITE first.json "${first}")
expect(0 "Perch +2.00 +100.0%" show first.json --html first.html --svg first.svg)
file(READ first.html page)
file(READ first.svg picture)
if("${page}${picture}" MATCHES "<(script|img|[biu])>" OR NOT page MATCHES "&#60;img&#62; n.*<polyline"
   OR NOT picture MATCHES "&#60;script")
  message(FATAL_ERROR "names did not stay text, or sizes made no curve:\n${page}${picture}")
endif()

string(REPLACE "[8]" "[4]" second "${first}")
file(WRITE second.json "${second}")
expect(0 "0.0% +same.*8.00 +4.00 +-50.0% +WORSE" compare first.json second.json)
string(REPLACE [["samples": [1],]] [["samples": [4],]] third "${first}")
file(WRITE third.json "${third}")
expect(0 "2.000 +0.500 +-75.0% +Perch / </svg>" compare first.json third.json)
string(REPLACE [["version": 1]] [["version": 2]] later "${first}")
file(WRITE later.json "${later}")
expect(1 "later.json.*version 2" compare first.json later.json)
expect(1 "first.html holds no results" show first.html)
expect(1 "no result has" show first.json --only nothing)
