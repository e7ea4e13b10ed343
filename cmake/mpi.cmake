# perch::mpi, where MPI is installed. Nothing else depends on it.
option(PERCH_WITH_MPI "Define perch::mpi if MPI is found" ON)
if(NOT PERCH_WITH_MPI)
  return()
endif()

include(${CMAKE_CURRENT_LIST_DIR}/perch-find-mpi.cmake)
set(MPI_CXX_SKIP_MPICXX ON)
perch_find_mpi()
if(NOT perch_mpi_FOUND)
  message(STATUS "Perch: without MPI")
  return()
endif()

message(STATUS "Perch: with MPI")
add_library(perch_mpi INTERFACE)
add_library(perch::mpi ALIAS perch_mpi)
target_link_libraries(perch_mpi INTERFACE perch::perch MPI::MPI_CXX)

# A test that runs a program on some ranks of this machine, through shared memory.
function(perch_add_mpi_test name ranks program)
  if(NOT EXISTS "${MPIEXEC_EXECUTABLE}")
    perch_add_skip(${name} "mpiexec")
    return()
  endif()
  add_test(NAME ${name}
    COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks} $<TARGET_FILE:${program}> ${ARGN})
  set(open_mpi OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_pml=ob1
    OMPI_MCA_btl=self,vader OMPI_MCA_oob_tcp_if_include=lo OMPI_MCA_rmaps_base_oversubscribe=1
    OMPI_MCA_hwloc_base_binding_policy=none OMPI_MCA_mpi_yield_when_idle=1
    HWLOC_COMPONENTS=-opencl)
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${open_mpi}" TIMEOUT 300 RESOURCE_LOCK mpi)
endfunction()
