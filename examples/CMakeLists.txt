foreach(example cross_device worker_pool producer_consumer)
  add_executable(${example} ${example}.cpp)
  target_link_libraries(${example} PRIVATE perch_strict)
  if(PERCH_BUILD_TESTS)
    add_test(NAME example_${example} COMMAND ${example})
    set_tests_properties(example_${example} PROPERTIES
      ENVIRONMENT "POCL_DEVICES=pthread pthread cpu cpu")
  endif()
endforeach()
