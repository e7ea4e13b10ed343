# The cases of `perch-bench check`, which the tests also run on simulated GPUs.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/command.cpp$")
add_library(perch-checks STATIC ${sources})
target_include_directories(perch-checks INTERFACE ..)
target_link_libraries(perch-checks PUBLIC perch::compiled PRIVATE perch_strict)
target_compile_options(perch-checks PRIVATE $<$<CXX_COMPILER_ID:Clang>:-Wno-deprecated-declarations>)
set_target_properties(perch-checks PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
