perch_add_suites(perch-order-tests sorting)
