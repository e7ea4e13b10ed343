perch_add_suites(perch-driver-tests faults other_drivers)
target_sources(perch-driver-tests PRIVATE driver_devices.cpp driver_launches.cpp driver_memory.cpp)
target_link_libraries(perch-driver-tests PRIVATE ${CMAKE_DL_LIBS})
