cmake_minimum_required(VERSION 3.22)
project(app LANGUAGES CXX)

if(PERCH_URL)
  include(FetchContent)
  FetchContent_Declare(perch GIT_REPOSITORY ${PERCH_URL} GIT_TAG main)
  FetchContent_MakeAvailable(perch)
else()
  # Older than the package, which must accept it.
  find_package(perch 0.0 REQUIRED)
endif()

add_executable(app app.cpp)
if(APP_HAS_BODIES_APART)
  target_link_libraries(app PRIVATE perch::compiled)
else()
  target_link_libraries(app PRIVATE perch::perch)
endif()
