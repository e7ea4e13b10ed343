# Configures SOURCE, and a project that uses its installed package, where optional dependencies are
# absent, half installed or whole. Each run must succeed, and take exactly those that are whole.
cmake_minimum_required(VERSION 3.22)
include(${CMAKE_CURRENT_LIST_DIR}/commands.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/mock_root.cmake)

set(in_root -G ${GENERATOR} -DCMAKE_CXX_COMPILER=${COMPILER} -DPERCH_VISIBLE_ROOT=${root}
  -DCMAKE_PROJECT_INCLUDE=${SOURCE}/cmake/hide-optional.cmake -DPERCH_BUILD_TESTS=OFF)
foreach(hint CUDAToolkit_ROOT CUDA_PATH MPI_HOME MPI_ROOT I_MPI_ROOT)
  unset(ENV{${hint}})
endforeach()

# Configures Perch in a folder. Further arguments go to CMake.
function(expect_taken folder wanted)
  message(STATUS ${folder})
  run(${CMAKE_COMMAND} -S ${SOURCE} -B ${folder} ${in_root} ${ARGN})
  string(REGEX MATCHALL "(Perch: with|timing beside) [A-Za-z]+" taken "${output}")
  list(TRANSFORM taken REPLACE ".* " "")
  list(JOIN taken " " taken)
  if(NOT taken STREQUAL wanted)
    message(FATAL_ERROR "${folder} should take '${wanted}', and took '${taken}':\n${output}")
  endif()
endfunction()

function(expect_skipped folder)
  list(JOIN ARGN "|" names)
  run(${CMAKE_CTEST_COMMAND} --test-dir ${folder} --tests-regex "^(${names})$")
  foreach(name IN LISTS ARGN)
    expect(" ${name} \\(Skipped\\)")
  endforeach()
endfunction()

# Configures a project that uses the installed package.
function(expect_component folder pattern)
  run(${CMAKE_COMMAND} -S ${CMAKE_CURRENT_LIST_DIR}/mpi_consumer -B ${folder} ${in_root}
    -Dperch_DIR=${WORK}/installed/share/cmake/perch)
  expect("${pattern}")
endfunction()

make_root_without(*)
expect_taken(nothing "Eigen" -DPERCH_BUILD_TESTS=ON)
expect_skipped(nothing mpi mpi_example_poisson porting reference package_deb)
expect_taken(nothing "" -DPERCH_BUILD_TESTS=OFF -DPERCH_BUILD_BENCHMARKS=OFF)
run(${CMAKE_COMMAND} --install nothing --prefix ${WORK}/installed)
expect_component(nothing_consumer "perch::mpi is absent")

make_root_without()
expect_taken(whole "MPI ViennaCL CLBlast OpenBLAS LAPACK Eigen cuBLAS cuSOLVER cuSPARSE")
expect_component(whole_consumer "perch::mpi is there")

# What is left names the headers' folders: pkg-config's files, Eigen's package, mpicxx and nvcc.
make_root_without(usr/include usr/local/cuda/include)
expect_taken(no_headers "")
expect_component(no_headers_consumer "perch::mpi is absent")
expect_taken(whole "")  # Its cache remembers them all.

make_root_without(usr/lib/lib* usr/local/cuda/lib64/libcublas.so usr/include/viennacl/ocl
  usr/include/eigen3/unsupported)
expect_taken(no_libraries "")

make_root_without(usr/bin/mpiexec usr/local/cuda/lib64/libcusolver.so)
configure_file(${WORK}/no_lapack.so ${root}/usr/lib/libmock_openblas.so COPYONLY)
empty_header(usr/include/clblast/clblast.h)
expect_taken(parts_missing "MPI ViennaCL OpenBLAS Eigen cuBLAS cuSPARSE" -DPERCH_BUILD_TESTS=ON)
expect_skipped(parts_missing mpi_2_ranks mpi_bench mpi_example_poisson)

make_root_without(usr/bin/mpicxx usr/include/mpi usr/local/cuda/lib64/libcusparse.so)
empty_header(usr/include/openblas/cblas.h)
expect_taken(other_parts_missing "ViennaCL CLBlast Eigen cuBLAS cuSOLVER")

make_root_without(usr/bin usr/lib)
empty_header(usr/local/cuda/include/cusolverDn.h)
empty_header(usr/local/cuda/include/cusparse.h)
expect_taken(cublas_alone "ViennaCL Eigen cuBLAS")

file(REMOVE_RECURSE ${WORK})
