perch_add_suites(perch-order-tests sorting quantiles selection order_safety sorting_manual)
perch_add_oclgrind(perch-order-tests order_safety)
