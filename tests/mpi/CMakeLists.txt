if(NOT TARGET perch::mpi)
  perch_add_skip(mpi "MPI")
  return()
endif()

add_executable(perch-mpi-tests main.cpp containers.cpp sparse.cpp)
target_link_libraries(perch-mpi-tests PRIVATE perch_test_options perch_bodies perch::mpi)
set_target_properties(perch-mpi-tests PROPERTIES
  UNITY_BUILD ON RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
foreach(ranks 1 2 3)
  perch_add_mpi_test(mpi_${ranks}_ranks ${ranks} perch-mpi-tests)
endforeach()

if(PERCH_BUILD_BENCHMARKS)
  perch_add_mpi_test(mpi_bench 2 perch-bench mpi --size 16,4 --mib 1 --rounds 1)
  set_tests_properties(mpi_bench PROPERTIES
    PASS_REGULAR_EXPRESSION ", driver .*prod.*2 ranks.*1 rank.*CG.*the plain solver.*GB/s"
    FAIL_REGULAR_EXPRESSION ", driver .*, driver |perch-bench: ")
endif()
