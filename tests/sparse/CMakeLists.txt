perch_add_suites(perch-sparse-tests
  sparse_matrices sparse_products sparse_safety krylov preconditioners eigenvalue_iterations
  iterative_scales solver_failures solver_steps)
perch_add_oclgrind(perch-sparse-tests sparse_safety)
