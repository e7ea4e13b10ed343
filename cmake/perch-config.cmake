# What find_package(perch) runs. It defines perch::perch and perch::compiled, and a target for each
# component.
include(CMakeFindDependencyMacro)
find_dependency(OpenCL)
find_dependency(Boost 1.74 CONFIG)
find_dependency(Threads)

find_path(PERCH_CLHPP_INCLUDE_DIR CL/opencl.hpp HINTS ${OpenCL_INCLUDE_DIRS})
if(NOT PERCH_CLHPP_INCLUDE_DIR)
  set(perch_FOUND FALSE)
  set(perch_NOT_FOUND_MESSAGE "CL/opencl.hpp is missing: install OpenCL-CLHPP (opencl-clhpp-headers)")
  return()
endif()

if(NOT TARGET perch::perch)
  include(${CMAKE_CURRENT_LIST_DIR}/perch-targets.cmake)
  target_include_directories(perch::perch SYSTEM INTERFACE ${PERCH_CLHPP_INCLUDE_DIR})
endif()

# Another folder of the project may have defined it, and it is built only once.
if(NOT TARGET perch::compiled)
  include(${CMAKE_CURRENT_LIST_DIR}/perch-compiled.cmake)
  get_target_property(perch_include_folders perch::perch INTERFACE_INCLUDE_DIRECTORIES)
  list(GET perch_include_folders 0 perch_headers)
  perch_add_compiled(${perch_headers})
endif()

if("mpi" IN_LIST perch_FIND_COMPONENTS)
  include(${CMAKE_CURRENT_LIST_DIR}/perch-find-mpi.cmake)
  perch_find_mpi()
  if(perch_mpi_FOUND AND NOT TARGET perch::mpi)
    add_library(perch::mpi INTERFACE IMPORTED)
    target_link_libraries(perch::mpi INTERFACE perch::perch MPI::MPI_CXX)
  endif()
endif()

if("suitesparse" IN_LIST perch_FIND_COMPONENTS)
  include(${CMAKE_CURRENT_LIST_DIR}/perch-find-suitesparse.cmake)
  perch_find_suitesparse()
  if(TARGET perch::suitesparse)
    set(perch_suitesparse_FOUND TRUE)
  endif()
endif()

foreach(perch_component IN LISTS perch_FIND_COMPONENTS)
  if(perch_FIND_REQUIRED_${perch_component} AND NOT perch_${perch_component}_FOUND)
    set(perch_FOUND FALSE)
    string(CONCAT perch_NOT_FOUND_MESSAGE "There is no component ${perch_component}. The component "
      "mpi needs the headers and libraries of an MPI (libopenmpi-dev), and suitesparse those of "
      "UMFPACK and CHOLMOD (libsuitesparse-dev). There are no others.")
  endif()
endforeach()
