# One program in ViennaCL's terms, built against ViennaCL and against Perch. Optimising either would
# cost more time than it saves.
if(NOT TARGET peer::ViennaCL)
  perch_add_skip(porting "ViennaCL")
  return()
endif()

add_executable(perch-ported program.cpp)
target_link_libraries(perch-ported PRIVATE perch_strict perch_bodies)
target_compile_options(perch-ported PRIVATE -O0)

add_executable(perch-unported program.cpp)
target_link_libraries(perch-unported PRIVATE peer::ViennaCL Boost::headers)
target_compile_definitions(perch-unported PRIVATE WITH_VIENNACL)
target_compile_options(perch-unported PRIVATE -O0 -w)
# ViennaCL's QR uses uBLAS, which older versions of Boost cannot compile as C++20.
set_target_properties(perch-unported PROPERTIES EXPORT_COMPILE_COMMANDS OFF CXX_STANDARD 17)

add_test(NAME porting COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/same-answers
  $<TARGET_FILE:perch-unported> $<TARGET_FILE:perch-ported>)
