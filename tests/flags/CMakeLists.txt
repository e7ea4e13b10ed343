# A program built with flags that users choose, and that would remove ordinary checks.
# It is header-only, so that they reach the whole library.
perch_add_suites(perch-flag-tests user_flags)
set_target_properties(perch-flag-tests PROPERTIES LINK_LIBRARIES perch_test_support)
add_library(perch_user_flags INTERFACE)
target_compile_options(perch_user_flags INTERFACE -O2 -ffast-math -fno-rtti)
target_link_options(perch_user_flags INTERFACE -ffast-math)
target_link_libraries(perch-flag-tests PRIVATE perch_test_options perch_user_flags)
