# The Python package. After a build, this folder of the build tree can stand on PYTHONPATH.
find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

set(package ${CMAKE_CURRENT_BINARY_DIR}/perch)
file(GLOB sources CONFIGURE_DEPENDS src/*.cpp)
nanobind_add_module(perch-python NOMINSIZE NB_SUPPRESS_WARNINGS ${sources})
target_link_libraries(perch-python PRIVATE perch_strict perch::compiled)
# Parsing the headers is most of each file's time, so all are compiled as one.
set_target_properties(perch-python PROPERTIES
  OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY $<1:${package}> UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)

file(GLOB_RECURSE modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}
  perch/*.py perch/*.pyi perch/py.typed)
foreach(module IN LISTS modules)
  configure_file(${module} ${module} COPYONLY)
endforeach()

install(TARGETS perch-python LIBRARY DESTINATION perch COMPONENT python EXCLUDE_FROM_ALL)
