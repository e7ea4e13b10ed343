# Looks for MPI, for Perch's own build and for the installed package.

# Whether find_package(MPI) succeeds. A process of its own finds out, because FindMPI stops with an
# error where a compiler wrapper, a pkg-config file or the cache names headers that are not there.
function(perch_has_mpi result)
  set(trial ${CMAKE_BINARY_DIR}/CMakeFiles/perch-mpi-trial)
  file(REMOVE_RECURSE ${trial})
  file(WRITE ${trial}/CMakeLists.txt [[
    cmake_minimum_required(VERSION 3.22)
    project(trial LANGUAGES CXX)
    find_package(MPI REQUIRED COMPONENTS CXX)
  ]])

  set(of_tools "CXX_COMPILER|CXX_FLAGS|EXE_LINKER_FLAGS|MAKE_PROGRAM|SYSROOT|TOOLCHAIN_FILE")
  set(of_search "(PREFIX|MODULE|PROGRAM|INCLUDE|LIBRARY|IGNORE)_PATH|FIND_(ROOT|USE).*|DISABLE_FIND_.*")
  get_cmake_property(settings VARIABLES)
  list(FILTER settings INCLUDE REGEX "^(MPI.*|PKG_CONFIG_EXECUTABLE|CMAKE_(${of_tools}|${of_search}))$")
  foreach(name IN LISTS settings)
    file(APPEND ${trial}/settings.cmake "set(${name} [==[${${name}}]==] CACHE STRING \"\")\n")
  endforeach()

  execute_process(COMMAND ${CMAKE_COMMAND} -G ${CMAKE_GENERATOR} -C settings.cmake -S . -B build
    WORKING_DIRECTORY ${trial} RESULT_VARIABLE status OUTPUT_FILE log ERROR_FILE log)
  string(COMPARE EQUAL "${status}" 0 is_found)
  set(${result} ${is_found} PARENT_SCOPE)
endfunction()

# Sets perch_mpi_FOUND, and with it defines MPI::MPI_CXX. That target alone proves nothing, since
# FindMPI defines it even when it finds nothing.
macro(perch_find_mpi)
  perch_has_mpi(perch_mpi_FOUND)
  if(perch_mpi_FOUND)
    find_package(MPI QUIET COMPONENTS CXX)
    set(perch_mpi_FOUND ${MPI_CXX_FOUND})
  endif()
endmacro()
