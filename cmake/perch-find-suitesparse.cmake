# Looks for UMFPACK and CHOLMOD, for Perch's own build and for the installed package. Before version
# 6, SuiteSparse has no CMake package of its own.
include(CheckCXXSourceCompiles)

# Defines perch::suitesparse if a program links with both. That is checked at every configuration,
# since packages come and go.
function(perch_find_suitesparse)
  find_path(PERCH_SUITESPARSE_INCLUDE_DIR umfpack.h PATH_SUFFIXES suitesparse)
  find_library(PERCH_UMFPACK_LIBRARY umfpack)
  find_library(PERCH_CHOLMOD_LIBRARY cholmod)
  set(folder ${PERCH_SUITESPARSE_INCLUDE_DIR})
  set(libraries ${PERCH_UMFPACK_LIBRARY} ${PERCH_CHOLMOD_LIBRARY})
  foreach(part IN ITEMS ${folder}/umfpack.h ${folder}/cholmod.h ${libraries})
    if(TARGET perch::suitesparse OR NOT EXISTS ${part})
      return()
    endif()
  endforeach()

  set(CMAKE_REQUIRED_INCLUDES ${folder})
  set(CMAKE_REQUIRED_LIBRARIES ${libraries})
  set(CMAKE_REQUIRED_QUIET ON)
  unset(PERCH_SUITESPARSE_WORKS CACHE)
  check_cxx_source_compiles([[
    #include <cholmod.h>
    #include <umfpack.h>
    int main() { umfpack_dl_defaults(nullptr); return cholmod_l_start(nullptr); }
  ]] PERCH_SUITESPARSE_WORKS)
  if(PERCH_SUITESPARSE_WORKS)
    add_library(perch::suitesparse INTERFACE IMPORTED GLOBAL)
    target_include_directories(perch::suitesparse INTERFACE ${folder})
    target_link_libraries(perch::suitesparse INTERFACE perch::perch ${libraries})
  endif()
endfunction()
