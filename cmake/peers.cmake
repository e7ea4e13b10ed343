# The other libraries that perch-bench and the tests use. Any may be absent or half installed, so
# the target peer::NAME exists only for one that has been seen to work. That is checked at every
# configuration, since packages come and go.
include(CheckCXXSourceCompiles)
include(CheckCXXSourceRuns)

# A peer of headers alone, which must all be in its folder.
function(perch_header_peer name folder)
  foreach(header IN LISTS ARGN)
    if(NOT EXISTS ${folder}/${header})
      return()
    endif()
  endforeach()
  add_library(peer::${name} INTERFACE IMPORTED)
  target_include_directories(peer::${name} INTERFACE ${folder})
endfunction()

# A peer that is linked: a program that has its PREAMBLE and refers to its FUNCTIONS must start.
function(perch_linked_peer name)
  cmake_parse_arguments(PARSE_ARGV 1 peer "" "PREAMBLE" "TARGETS;FUNCTIONS")
  foreach(target IN LISTS peer_TARGETS)
    if(NOT TARGET ${target})
      return()
    endif()
    # A missing folder would not fail the trial below, but stop CMake.
    get_property(folders TARGET ${target} PROPERTY INTERFACE_INCLUDE_DIRECTORIES)
    foreach(folder IN LISTS folders)
      if(NOT IS_DIRECTORY ${folder})
        return()
      endif()
    endforeach()
  endforeach()

  set(program "${peer_PREAMBLE}\nint main() {\n")
  foreach(function IN LISTS peer_FUNCTIONS)
    string(APPEND program "  { [[maybe_unused]] auto* volatile address = &${function}; }\n")
  endforeach()
  string(APPEND program "}\n")

  set(CMAKE_REQUIRED_LIBRARIES ${peer_TARGETS})
  set(CMAKE_REQUIRED_QUIET ON)
  unset(PERCH_${name}_WORKS CACHE)
  if(CMAKE_CROSSCOMPILING)
    check_cxx_source_compiles("${program}" PERCH_${name}_WORKS)
  else()
    check_cxx_source_runs("${program}" PERCH_${name}_WORKS)
  endif()
  if(PERCH_${name}_WORKS)
    add_library(peer::${name} INTERFACE IMPORTED)
    target_link_libraries(peer::${name} INTERFACE ${peer_TARGETS})
  endif()
endfunction()

find_path(VIENNACL_INCLUDE_DIR viennacl/matrix.hpp)
perch_header_peer(ViennaCL ${VIENNACL_INCLUDE_DIR} viennacl/matrix.hpp viennacl/compressed_matrix.hpp
  viennacl/linalg/gmres.hpp viennacl/ocl/backend.hpp)

find_package(Eigen3 3.4 QUIET NO_MODULE)
if(TARGET Eigen3::Eigen)
  get_target_property(eigen_folder Eigen3::Eigen INTERFACE_INCLUDE_DIRECTORIES)
  perch_header_peer(Eigen ${eigen_folder} Eigen/SparseCore unsupported/Eigen/SparseExtra)
endif()

find_package(PkgConfig QUIET)
if(PKG_CONFIG_FOUND)
  pkg_check_modules(CLBLAST QUIET IMPORTED_TARGET clblast)
  pkg_check_modules(OPENBLAS QUIET IMPORTED_TARGET openblas)
  pkg_check_modules(FFTW QUIET IMPORTED_TARGET fftw3 fftw3f fftw3l)
endif()
perch_linked_peer(CLBlast TARGETS PkgConfig::CLBLAST OpenCL::OpenCL
  PREAMBLE "#include <clblast.h>" FUNCTIONS clblast::ClearCache)
perch_linked_peer(OpenBLAS TARGETS PkgConfig::OPENBLAS
  PREAMBLE "#include <cblas.h>" FUNCTIONS cblas_dgemm openblas_get_corename)
# OpenBLAS can be built without it.
perch_linked_peer(LAPACK TARGETS peer::OpenBLAS
  PREAMBLE "extern \"C\" void dgetrf_(), dgesdd_();" FUNCTIONS dgetrf_ dgesdd_)

# FFTW's threads are in libraries of their own, which pkg-config does not name.
if(TARGET PkgConfig::FFTW)
  target_link_directories(PkgConfig::FFTW INTERFACE ${FFTW_LIBRARY_DIRS})
  target_link_libraries(PkgConfig::FFTW INTERFACE fftw3_threads fftw3f_threads)
endif()
perch_linked_peer(FFTW TARGETS PkgConfig::FFTW
  PREAMBLE "#include <fftw3.h>" FUNCTIONS fftw_init_threads fftwf_init_threads fftwl_execute)

find_path(VKFFT_INCLUDE_DIR vkFFT.h)
perch_header_peer(VkFFT ${VKFFT_INCLUDE_DIR} vkFFT.h)

# CMake 4.4 calls this, without defining it, where CUDA lacks its headers.
function(_CUDAToolkit_find_and_add_import_lib)
endfunction()

# The others are used together with cuBLAS.
find_package(CUDAToolkit QUIET)
perch_linked_peer(cuBLAS TARGETS CUDA::cublas CUDA::cudart
  PREAMBLE "#include <cublas_v2.h>\n#include <cuda_runtime.h>"
  FUNCTIONS cublasGetStatusString cudaSetDevice)
perch_linked_peer(cuSOLVER TARGETS CUDA::cusolver peer::cuBLAS
  PREAMBLE "#include <cusolverDn.h>" FUNCTIONS cusolverDnCreate)
perch_linked_peer(cuSPARSE TARGETS CUDA::cusparse peer::cuBLAS
  PREAMBLE "#include <cusparse.h>" FUNCTIONS cusparseSpMV)
perch_linked_peer(cuFFT TARGETS CUDA::cufft peer::cuBLAS
  PREAMBLE "#include <cufft.h>" FUNCTIONS cufftPlan1d)
