perch_add_suites(perch-driver-tests faults other_drivers check_reports)
target_sources(perch-driver-tests PRIVATE
  cross_sections.cpp driver_devices.cpp driver_launches.cpp driver_memory.cpp)
target_link_libraries(perch-driver-tests PRIVATE perch-checks ${CMAKE_DL_LIBS})

# Each compiles every family of kernels, so each is a test of its own.
foreach(gpu Apple GeForce Intel Mali Radeon)
  string(TOLOWER cross_section_${gpu} name)
  add_test(NAME ${name} COMMAND perch-driver-tests --test-suite=cross_sections --test-case=*${gpu}*)
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77)
endforeach()
