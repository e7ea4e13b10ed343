perch_add_suites(perch-array-tests sorting quantiles selection order_safety sorting_manual)
perch_add_oclgrind(perch-array-tests order_safety)
