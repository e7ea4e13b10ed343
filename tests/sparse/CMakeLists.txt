perch_add_suites(perch-sparse-tests
  sparse_matrices sparse_products sparse_safety krylov preconditioners eigenvalue_iterations
  iterative_scales solver_failures solver_steps sparse_algebra sparse_assembly sparse_recording)
perch_add_optional_suite(sparse_direct perch::suitesparse "SuiteSparse")
perch_add_oclgrind(perch-sparse-tests sparse_safety)

option(PERCH_TEST_EVERY_TYPE "Compile the iterative solvers' tests for every element type" OFF)
if(PERCH_TEST_EVERY_TYPE)
  target_compile_definitions(perch-sparse-tests PRIVATE PERCH_TEST_EVERY_TYPE)
endif()
