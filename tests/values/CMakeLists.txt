perch_add_suites(perch-value-tests real_functions complex_functions integer_functions narrow_types
  long_sums)
