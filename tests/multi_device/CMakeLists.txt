perch_add_suites(perch-data-tests partition partition_sparse out_of_core ingest
  multi_device_manual)
