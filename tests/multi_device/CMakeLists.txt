perch_add_suites(perch-multi-device-tests partition partition_sparse out_of_core ingest
  multi_device_manual)
