# Makes a configuration see only what scripts/demo or scripts/test would have installed on a bare
# system, and whatever lies in the folder PERCH_VISIBLE_ROOT. Name this file in CMAKE_PROJECT_INCLUDE.
# Every search for the rest still runs, and fails as it would there.
include_guard(GLOBAL)

# What is found now stays in the cache.
find_package(OpenCL QUIET)
find_path(PERCH_CLHPP_INCLUDE_DIR CL/opencl.hpp HINTS ${OpenCL_INCLUDE_DIRS})
foreach(package Boost CLI11 nlohmann_json)
  find_package(${package} QUIET CONFIG)
endforeach()
find_package(PkgConfig QUIET)
if(PERCH_BUILD_TESTS OR NOT DEFINED PERCH_BUILD_TESTS)
  find_package(doctest QUIET CONFIG)
  find_package(Eigen3 QUIET CONFIG)
  find_package(Git QUIET)
  find_program(OCLGRIND oclgrind)
endif()

set(PERCH_VISIBLE_ROOT ${CMAKE_BINARY_DIR}/visible CACHE PATH "The only place that is searched")
set(visible_modules ${PERCH_VISIBLE_ROOT}/usr/lib/pkgconfig)
foreach(module IN LISTS PERCH_VISIBLE_MODULES)
  pkg_get_variable(folder ${module} pcfiledir)
  configure_file(${folder}/${module}.pc ${visible_modules}/${module}.pc COPYONLY)
endforeach()

set(CMAKE_FIND_ROOT_PATH ${PERCH_VISIBLE_ROOT})
foreach(kind PROGRAM INCLUDE LIBRARY PACKAGE)
  set(CMAKE_FIND_ROOT_PATH_MODE_${kind} ONLY)
endforeach()
set(ENV{PKG_CONFIG_LIBDIR} ${visible_modules})
unset(ENV{PKG_CONFIG_PATH})
