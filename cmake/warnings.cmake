# The settings of Perch's own programs. They never reach a user's.
add_library(perch_strict INTERFACE)
target_link_libraries(perch_strict INTERFACE perch::perch)
if(NOT MSVC)
  target_compile_options(perch_strict INTERFACE
    -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wsign-conversion -Wold-style-cast
    -Wnon-virtual-dtor -Woverloaded-virtual -Wimplicit-fallthrough
    $<$<BOOL:${PERCH_WARNINGS_AS_ERRORS}>:-Werror>)
endif()

if(PROJECT_IS_TOP_LEVEL)
  target_link_libraries(perch-compiled PRIVATE perch_strict)
  set_target_properties(perch-compiled PROPERTIES CXX_EXTENSIONS OFF CXX_STANDARD 20)
endif()

set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
