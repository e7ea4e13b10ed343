perch_add_suites(perch-array-tests transforms convolution transform_routes transform_safety signal_forms)
perch_add_optional_suite(beside_fftw peer::FFTW "FFTW")
perch_add_oclgrind(perch-array-tests transform_safety)
perch_add_oclgrind(perch-array-tests signal_forms)
