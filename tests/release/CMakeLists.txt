# Each folder has programs that were written against a release, and files that it saved. They must
# keep passing as they are, so they are held to no warning, formatter or linter of later days.
set(CMAKE_EXPORT_COMPILE_COMMANDS OFF)
add_compile_options(-O0 -w)
link_libraries(perch_bodies)

add_test(NAME release_unedited COMMAND sha256sum --check --quiet --strict SHA256SUMS
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})

add_subdirectory(0.1.0)
if(CMAKE_CXX_COMPILER_ID MATCHES "Clang")
  target_compile_options(release_0_1_0_devices PRIVATE -include ${CMAKE_CURRENT_SOURCE_DIR}/typed_flag.hpp)
endif()
if(TARGET perch::mpi)
  perch_add_mpi_test(release_0_1_0_ranks 2 release_0_1_0_ranks)
else()
  perch_add_skip(release_0_1_0_ranks "MPI")
endif()
if(PERCH_BUILD_BENCHMARKS)
  add_test(NAME release_0_1_0_bench COMMAND ${CMAKE_COMMAND} -DBENCH=$<TARGET_FILE:perch-bench>
    -DWITH_MPI=$<TARGET_EXISTS:perch::mpi> -P ${CMAKE_CURRENT_SOURCE_DIR}/0.1.0/bench.cmake)
endif()
