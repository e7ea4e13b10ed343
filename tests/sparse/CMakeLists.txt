perch_add_suites(perch-sparse-tests
  sparse_matrices sparse_products sparse_safety krylov preconditioners eigenvalue_iterations
  iterative_scales solver_failures solver_steps)
set(algebra_suites sparse_algebra sparse_assembly sparse_recording)
if(TARGET perch::suitesparse)
  perch_add_suites(perch-sparse-algebra-tests ${algebra_suites} sparse_direct)
  target_link_libraries(perch-sparse-algebra-tests PRIVATE perch::suitesparse)
else()
  perch_add_suites(perch-sparse-algebra-tests ${algebra_suites})
  perch_add_skip(sparse_direct "SuiteSparse")
endif()
perch_add_oclgrind(perch-sparse-tests sparse_safety)
