# Packages BUILD, and builds and runs the program in consumer/ as an outside project: once from the
# tarball, and once from a git repository of SOURCE.
set(work ${BUILD}/package-test)
file(REMOVE_RECURSE ${work})
file(MAKE_DIRECTORY ${work})

function(run)
  execute_process(COMMAND ${ARGN} WORKING_DIRECTORY ${work} RESULT_VARIABLE status
    OUTPUT_VARIABLE output ERROR_VARIABLE errors OUTPUT_STRIP_TRAILING_WHITESPACE)
  if(NOT status EQUAL 0)
    message(FATAL_ERROR "${ARGN} failed:\n${output}\n${errors}")
  endif()
  set(output "${output}" PARENT_SCOPE)
endfunction()

function(expect pattern)
  if(NOT output MATCHES "${pattern}")
    message(FATAL_ERROR "expected ${pattern} in:\n${output}")
  endif()
endfunction()

# The consumer may not need what only Perch's own programs do.
function(consume folder)
  foreach(package Eigen3 doctest CLI11 nlohmann_json)
    list(APPEND ARGN -DCMAKE_DISABLE_FIND_PACKAGE_${package}=ON)
  endforeach()
  run(${CMAKE_COMMAND} -S ${CMAKE_CURRENT_LIST_DIR}/consumer -B ${folder} -G Ninja
    -DCMAKE_CXX_COMPILER=${COMPILER} ${ARGN})
  run(${CMAKE_COMMAND} --build ${folder})
  run(${work}/${folder}/app)
  expect("^\\[2,2\\]\\(\\(7,10\\),\\(15,22\\)\\)$")
endfunction()

run(${CMAKE_CPACK_COMMAND} --config ${BUILD}/CPackConfig.cmake -G TGZ -B ${work})
file(GLOB tarball ${work}/perch-${VERSION}-*.tar.gz)
file(ARCHIVE_EXTRACT INPUT ${tarball} DESTINATION ${work}/unpacked)
file(GLOB prefix ${work}/unpacked/*)
consume(installed -DCMAKE_PREFIX_PATH=${prefix})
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

find_program(DPKG_DEB dpkg-deb)
if(DPKG_DEB)
  run(${CMAKE_CPACK_COMMAND} --config ${BUILD}/CPackConfig.cmake -G DEB -B ${work})
  file(GLOB deb ${work}/perch_${VERSION}_*.deb)
  run(${DPKG_DEB} --contents ${deb})
  expect("usr/include/perch/backend/device.hpp.*usr/share/cmake/perch/perch-config.cmake")
  if(WITH_BENCH)
    expect("usr/bin/perch-bench")
  endif()
endif()

# A repository of the files as they are, committed or not, and with none of Perch's own programs.
foreach(part CMakeLists.txt cmake include backend kernels)
  file(COPY ${SOURCE}/${part} DESTINATION ${work}/repository)
endforeach()
run(git -C repository init --initial-branch=main)
run(git -C repository add --all)
run(git -C repository -c user.name=test -c user.email=test@example.invalid -c commit.gpgsign=false
  commit --message=Perch)
consume(fetched -DPERCH_URL=file://${work}/repository)
file(REMOVE_RECURSE ${work})
