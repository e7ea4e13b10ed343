perch_add_suites(perch-dense-tests factorizations decompositions solver_statements solver_scales
  solver_safety)
perch_add_oclgrind(perch-dense-tests solver_safety)
