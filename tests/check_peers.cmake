# Runs BENCH beside those of its PEERS that work on a CPU. It leaves out a peer whose result is
# wrong, so each must appear in its table.
cmake_minimum_required(VERSION 3.22)
execute_process(COMMAND ${BENCH} devices OUTPUT_VARIABLE devices COMMAND_ERROR_IS_FATAL ANY)
if(NOT devices MATCHES "([0-9]+): [^\n]*\n +not a GPU")
  message("Skipped: needs a CPU device")
  return()
endif()
set(cpu ${CMAKE_MATCH_1})

function(expect_peers arguments)
  separate_arguments(arguments)
  execute_process(COMMAND ${BENCH} ${arguments} --device ${cpu} --rounds 1 OUTPUT_VARIABLE table
    COMMAND_ERROR_IS_FATAL ANY)
  foreach(peer IN LISTS ARGN)
    string(REPLACE LAPACK OpenBLAS name ${peer})
    if(peer IN_LIST PEERS AND NOT table MATCHES "\n  ${name}[^\n]* [0-9.]+%")
      message(FATAL_ERROR "${arguments} did not time ${peer}:\n${table}")
    endif()
  endforeach()
endfunction()

expect_peers("gemm --size 33 --type float" OpenBLAS CLBlast ViennaCL)
expect_peers("factor --only lu --size 20" LAPACK ViennaCL)
expect_peers("spmv --size 6" Eigen ViennaCL)
expect_peers("fft --only rows --size 60 --mib 1 --type float" FFTW)
expect_peers("read --entries 1000" Eigen)
