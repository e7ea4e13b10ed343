perch_add_suites(perch-dense-tests factorizations decompositions solver_statements solver_scales
  solver_safety general_eigen matrix_exponential rank_revealing ported_forms)

add_library(perch_exact STATIC exact.cpp)
target_link_libraries(perch_exact PRIVATE perch_test_options perch_optimised)
target_link_libraries(perch-dense-tests PRIVATE perch_exact)

perch_add_oclgrind(perch-dense-tests solver_safety)
