find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

# The commands are apart from the peers, so they are not compiled again when one is installed.
add_library(perch-bench-peers OBJECT peers/peers.cpp peers/raw.cpp)
target_include_directories(perch-bench-peers PUBLIC .)
target_link_libraries(perch-bench-peers PUBLIC perch_strict perch::compiled)

# Clang blames the caller of std::stable_sort for a deprecated call inside libstdc++ 12.
target_compile_options(perch-bench-peers PUBLIC $<$<CXX_COMPILER_ID:Clang>:-Wno-deprecated-declarations>)

file(GLOB commands CONFIGURE_DEPENDS *.cpp check/command.cpp)
if(NOT TARGET perch::mpi)
  list(FILTER commands EXCLUDE REGEX "/mpi.cpp$")
endif()
add_executable(perch-bench ${commands})
target_link_libraries(perch-bench PRIVATE perch-bench-peers perch-checks CLI11::CLI11 nlohmann_json::nlohmann_json)
target_compile_definitions(perch-bench PRIVATE PERCH_VERSION="${PROJECT_VERSION}")
set_target_properties(perch-bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# These share most of what they compile.
set_source_files_properties(${commands} PROPERTIES UNITY_GROUP commands)
set_target_properties(perch-bench perch-bench-peers PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)

if(TARGET perch::mpi)
  target_link_libraries(perch-bench PRIVATE perch::mpi)
endif()

if(TARGET perch::suitesparse)
  target_link_libraries(perch-bench PRIVATE perch::suitesparse)
  target_compile_definitions(perch-bench PRIVATE PERCH_WITH_SUITESPARSE)
endif()

if(NOT PERCH_BENCH_PEERS)
  return()
endif()

# A peer's sources are the files in peers/ that start with its name.
foreach(name ViennaCL CLBlast OpenBLAS LAPACK Eigen cuBLAS cuSOLVER cuSPARSE cuFFT FFTW VkFFT)
  if(TARGET peer::${name})
    string(TOLOWER ${name} file)
    string(TOUPPER ${name} macro)
    file(GLOB sources CONFIGURE_DEPENDS peers/${file}*.cpp)
    target_sources(perch-bench-peers PRIVATE ${sources})
    set_source_files_properties(${sources} PROPERTIES UNITY_GROUP ${file})
    target_link_libraries(perch-bench-peers PRIVATE peer::${name})
    target_compile_definitions(perch-bench-peers PRIVATE PERCH_WITH_${macro})
    set_property(TARGET perch-bench APPEND PROPERTY PERCH_PEERS ${name})
    message(STATUS "perch-bench: timing beside ${name}")
  endif()
endforeach()

# VkFFT's header only writes kernels, and takes minutes to optimise.
set_source_files_properties(peers/vkfft.cpp PROPERTIES COMPILE_OPTIONS -O0 SKIP_UNITY_BUILD_INCLUSION ON)
