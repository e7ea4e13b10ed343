perch_add_suites(perch-array-tests real_functions complex_functions integer_functions narrow_types
  long_sums)
