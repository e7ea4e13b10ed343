# A file system in which every optional dependency is installed, with just enough of each to be
# found, compiled against and linked.
set(root ${WORK}/root)

# The header of a mock library, which declares C functions.
function(mock_header path)
  list(TRANSFORM ARGN REPLACE ".+" "extern \"C\" int \\0()" OUTPUT_VARIABLE declarations)
  list(JOIN declarations ";\n" text)
  file(WRITE ${root}/${path} "${text};\n")
endfunction()

function(mock_module name folder)
  file(WRITE ${root}/usr/lib/pkgconfig/${name}.pc "Name: ${name}\nDescription: A mock\nVersion: 1\n"
    "Cflags: -I${root}/usr/include/${folder}\nLibs: -L${root}/usr/lib -lmock_${folder}\n")
endfunction()

function(mock_program path script)
  file(WRITE ${root}/${path} "#!/bin/sh\n${script}\n")
  file(CHMOD ${root}/${path} PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE)
endfunction()

# All the libraries are copies of one, or of its twin without LAPACK.
file(WRITE ${WORK}/library.cpp [[
  namespace clblast { void ClearCache() {} }
  extern "C" {
  void cblas_dgemm() {} void openblas_get_corename() {} void MPI_Init() {} void MPI_Finalize() {}
  void cudaSetDevice() {} void cublasGetStatusString() {} void cusolverDnCreate() {} void cusparseSpMV() {}
  #ifndef NO_LAPACK
  void dgetrf_() {} void dgesdd_() {}
  #endif
  }]])
run(${COMPILER} -shared -fPIC library.cpp -o whole.so)
run(${COMPILER} -shared -fPIC library.cpp -DNO_LAPACK -o no_lapack.so)

function(mock_library path)
  configure_file(${WORK}/whole.so ${root}/${path} COPYONLY)
endfunction()

# Makes the root anew, and then removes the files that the patterns match.
function(make_root_without)
  file(REMOVE_RECURSE ${root})

  file(WRITE ${root}/usr/include/mpi/mpi.h
    "#define MPI_VERSION 3\n#define MPI_SUBVERSION 1\nextern \"C\" int MPI_Init(...), MPI_Finalize();\n")
  mock_library(usr/lib/libmock_mpi.so)
  mock_module(mpi-cxx mpi)
  mock_program(usr/bin/mpiexec "exit 1")
  mock_program(usr/bin/mpicxx "case $1 in
    -showme:compile) echo -I${root}/usr/include/mpi ;;
    -showme:link) echo -L${root}/usr/lib -lmock_mpi ;;
    *) exit 1 ;;\nesac")

  foreach(header matrix compressed_matrix linalg/gmres ocl/backend)
    file(WRITE ${root}/usr/include/viennacl/${header}.hpp "")
  endforeach()

  foreach(header Eigen/SparseCore unsupported/Eigen/SparseExtra)
    file(WRITE ${root}/usr/include/eigen3/${header} "")
  endforeach()
  file(WRITE ${root}/usr/share/eigen3/Eigen3ConfigVersion.cmake
    "set(PACKAGE_VERSION 3.4.0)\nset(PACKAGE_VERSION_COMPATIBLE TRUE)\n")
  file(WRITE ${root}/usr/share/eigen3/Eigen3Config.cmake "add_library(Eigen3::Eigen INTERFACE IMPORTED)\n"
    "target_include_directories(Eigen3::Eigen INTERFACE ${root}/usr/include/eigen3)\n")

  file(WRITE ${root}/usr/include/clblast/clblast.h "namespace clblast { void ClearCache(); }\n")
  mock_library(usr/lib/libmock_clblast.so)
  mock_module(clblast clblast)

  mock_header(usr/include/openblas/cblas.h cblas_dgemm openblas_get_corename)
  mock_library(usr/lib/libmock_openblas.so)
  mock_module(openblas openblas)

  set(cuda usr/local/cuda)
  mock_program(${cuda}/bin/nvcc "echo 'Cuda compilation tools, release 12.0, V12.0.0'")
  mock_header(${cuda}/include/cuda_runtime.h cudaSetDevice)
  mock_header(${cuda}/include/cublas_v2.h cublasGetStatusString)
  mock_header(${cuda}/include/cusolverDn.h cusolverDnCreate)
  mock_header(${cuda}/include/cusparse.h cusparseSpMV)
  foreach(library cudart cublas cusolver cusparse)
    mock_library(${cuda}/lib64/lib${library}.so)
  endforeach()

  foreach(pattern IN LISTS ARGN)
    file(GLOB unwanted ${root}/${pattern})
    file(REMOVE_RECURSE ${unwanted})
  endforeach()
endfunction()

# Stands for a missing header, which the compiler might find among the machine's own.
function(empty_header path)
  file(WRITE ${root}/${path} "")
endfunction()
