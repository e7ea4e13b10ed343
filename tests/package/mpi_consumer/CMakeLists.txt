# Asks for the component mpi in both ways, which must agree.
cmake_minimum_required(VERSION 3.22)
project(app LANGUAGES CXX)

find_package(perch REQUIRED OPTIONAL_COMPONENTS mpi)
add_executable(app ../consumer/app.cpp)
target_link_libraries(app PRIVATE perch::perch $<TARGET_NAME_IF_EXISTS:perch::mpi>)

find_package(perch QUIET COMPONENTS mpi)
if(perch_FOUND AND TARGET perch::mpi)
  message(STATUS "perch::mpi is there")
elseif(NOT perch_FOUND AND NOT TARGET perch::mpi)
  message(STATUS "perch::mpi is absent")
endif()
