# Packages BUILD for Debian, and looks into the package.
include(${CMAKE_CURRENT_LIST_DIR}/commands.cmake)

run(${CMAKE_CPACK_COMMAND} --config ${BUILD}/CPackConfig.cmake -G DEB -B ${WORK})
file(GLOB deb ${WORK}/perch_${VERSION}_*.deb)
run(dpkg-deb --contents ${deb})
expect("usr/include/perch/backend/device/device.hpp.*usr/share/cmake/perch/perch-config.cmake")
if(WITH_BENCH)
  expect("usr/bin/perch-bench")
endif()
file(REMOVE_RECURSE ${WORK})
