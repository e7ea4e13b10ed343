# What only a whole process can show: its exit, its forks and its plugins. The program mixes
# header-only units with one that has the bodies apart.
add_library(perch-test-plugin MODULE plugin.cpp)
set_target_properties(perch-test-plugin PROPERTIES CXX_VISIBILITY_PRESET hidden)
add_executable(perch-process-tests scenarios.cpp other_unit.cpp bodies.cpp)
set_source_files_properties(other_unit.cpp bodies.cpp PROPERTIES
  COMPILE_DEFINITIONS PERCH_SEPARATE_COMPILATION)
foreach(target perch-test-plugin perch-process-tests)
  target_link_libraries(${target} PRIVATE perch_strict ${CMAKE_DL_LIBS})
  target_compile_options(${target} PRIVATE -O0)
endforeach()
foreach(scenario exit two_units plugin fork fork_after_reading no_driver device_variable)
  add_test(NAME process_${scenario}
    COMMAND perch-process-tests ${scenario} $<TARGET_FILE:perch-test-plugin>)
endforeach()
foreach(way callback callback_while_main_returns brief_callback several_callbacks worker
    worker_while_others_compile other_thread endless_chain endless_callback slow_chain joined_worker)
  add_test(NAME process_exit_${way} COMMAND perch-process-tests exit_status ${way})
endforeach()
add_test(NAME process_trace COMMAND ${CMAKE_COMMAND} -DPROGRAM=$<TARGET_FILE:perch-process-tests>
  -P ${CMAKE_CURRENT_SOURCE_DIR}/check_trace.cmake)
