# perch::suitesparse, where SuiteSparse is installed. Only <perch/suitesparse.hpp> depends on it.
option(PERCH_WITH_SUITESPARSE "Define perch::suitesparse if UMFPACK and CHOLMOD are found" ON)
if(NOT PERCH_WITH_SUITESPARSE)
  return()
endif()

include(${CMAKE_CURRENT_LIST_DIR}/perch-find-suitesparse.cmake)
perch_find_suitesparse()
if(TARGET perch::suitesparse)
  message(STATUS "Perch: with SuiteSparse")
else()
  message(STATUS "Perch: without SuiteSparse")
endif()
