find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

add_executable(perch-bench main.cpp report.cpp race.cpp gemm.cpp tune.cpp bandwidth.cpp
  runtime.cpp peers/peers.cpp peers/raw.cpp)
target_include_directories(perch-bench PRIVATE .)
target_link_libraries(perch-bench PRIVATE perch_strict CLI11::CLI11 nlohmann_json::nlohmann_json)
target_compile_definitions(perch-bench PRIVATE PERCH_VERSION="${PROJECT_VERSION}")
set_target_properties(perch-bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# These share most of what they compile.
set_source_files_properties(main.cpp gemm.cpp tune.cpp bandwidth.cpp runtime.cpp
  PROPERTIES UNITY_GROUP commands)
set_target_properties(perch-bench PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)

option(PERCH_BENCH_PEERS "Time other libraries beside Perch, where they are installed" ON)
if(NOT PERCH_BENCH_PEERS)
  return()
endif()

function(add_peer name)
  string(TOLOWER ${name} file)
  string(TOUPPER ${name} macro)
  target_sources(perch-bench PRIVATE peers/${file}.cpp)
  target_link_libraries(perch-bench PRIVATE ${ARGN})
  set_property(SOURCE peers/peers.cpp APPEND PROPERTY COMPILE_DEFINITIONS PERCH_WITH_${macro})
  message(STATUS "perch-bench: timing beside ${name}")
endfunction()

find_path(VIENNACL_INCLUDE_DIR viennacl/matrix.hpp)
if(VIENNACL_INCLUDE_DIR)
  target_include_directories(perch-bench SYSTEM PRIVATE ${VIENNACL_INCLUDE_DIR})
  add_peer(ViennaCL)
endif()

find_package(PkgConfig QUIET)
if(PKG_CONFIG_FOUND)
  pkg_check_modules(CLBLAST QUIET IMPORTED_TARGET clblast)
  pkg_check_modules(OPENBLAS QUIET IMPORTED_TARGET openblas)
endif()
if(CLBLAST_FOUND)
  add_peer(CLBlast PkgConfig::CLBLAST)
endif()
if(OPENBLAS_FOUND)
  add_peer(OpenBLAS PkgConfig::OPENBLAS)
endif()

find_package(CUDAToolkit QUIET)
if(TARGET CUDA::cublas)
  add_peer(cuBLAS CUDA::cublas CUDA::cudart)
endif()
