perch_add_suites(perch-check-tests check_reports)
target_sources(perch-check-tests PRIVATE
  ../../benchmarks/check/describe.cpp ../../benchmarks/check/expect.cpp ../../benchmarks/check/run.cpp)
