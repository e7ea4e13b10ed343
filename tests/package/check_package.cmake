# Packages BUILD, and builds and runs the program in consumer/ as an outside project: once from the
# tarball with perch::compiled, and once header-only from a git repository of SOURCE.
include(${CMAKE_CURRENT_LIST_DIR}/commands.cmake)

# The consumer may not need what only Perch's own programs do.
function(consume folder)
  foreach(package Eigen3 doctest CLI11 nlohmann_json)
    list(APPEND ARGN -DCMAKE_DISABLE_FIND_PACKAGE_${package}=ON)
  endforeach()
  run(${CMAKE_COMMAND} -S ${CMAKE_CURRENT_LIST_DIR}/consumer -B ${folder} -G ${GENERATOR}
    -DCMAKE_CXX_COMPILER=${COMPILER} ${ARGN})
  run(${CMAKE_COMMAND} --build ${folder})
  run(${WORK}/${folder}/app)
  expect("^\\[2,2\\]\\(\\(7,10\\),\\(15,22\\)\\)$")
endfunction()

run(${CMAKE_CPACK_COMMAND} --config ${BUILD}/CPackConfig.cmake -G TGZ -B ${WORK})
file(GLOB tarball ${WORK}/perch-${VERSION}-*.tar.gz)
file(ARCHIVE_EXTRACT INPUT ${tarball} DESTINATION ${WORK}/unpacked)
file(GLOB prefix ${WORK}/unpacked/*)
consume(installed -DCMAKE_PREFIX_PATH=${prefix} -DAPP_HAS_BODIES_APART=ON
  -DCMAKE_UNITY_BUILD=ON -DCMAKE_UNITY_BUILD_BATCH_SIZE=0)
run(${CMAKE_COMMAND} -S ${SOURCE}/tests/release/0.1.0 -B released -G ${GENERATOR}
  -DCMAKE_CXX_COMPILER=${COMPILER} -DCMAKE_PREFIX_PATH=${prefix})
if(WITH_BENCH)
  run(${prefix}/bin/perch-bench --version)
  expect("^${VERSION}$")
endif()

set(ENV{PKG_CONFIG_PATH} ${prefix}/share/pkgconfig)
run(pkg-config --cflags "perch = ${VERSION}")
expect("^-I[^ ]* -pthread$")
separate_arguments(flags UNIX_COMMAND "${output}")
run(${COMPILER} -std=c++20 ${flags} -MM ${CMAKE_CURRENT_LIST_DIR}/consumer/app.cpp)
expect("/unpacked/[^ ]*/perch/kernels/elements.cl")

# A repository of the files as they are, committed or not, and with none of Perch's own programs.
foreach(part CMakeLists.txt cmake include backend kernels)
  file(COPY ${SOURCE}/${part} DESTINATION ${WORK}/repository)
endforeach()
run(git -C repository init --initial-branch=main)
run(git -C repository add --all)
run(git -C repository -c user.name=test -c user.email=test@example.invalid -c commit.gpgsign=false
  commit --message=Perch)
consume(fetched -DPERCH_URL=file://${WORK}/repository)
file(REMOVE_RECURSE ${WORK})
