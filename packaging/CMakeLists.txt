# What gets installed, and the packages made of it. The component "system" is a prefix such as /usr;
# "wheel" is the folder of the Python package, with the same bin/ and lib/ inside it.
include(CMakePackageConfigHelpers)

add_executable(gpudyno_describe describe.cpp completion.cpp man_page.cpp schemas.cpp)
target_link_libraries(gpudyno_describe PRIVATE gpudyno_cli)
target_compile_options(gpudyno_describe PRIVATE -O0)
set_target_properties(gpudyno_describe PROPERTIES UNITY_BUILD ON)
set(described gpudyno.1 gpudyno.bash result.schema.json winners.schema.json)
add_custom_command(OUTPUT ${described} COMMAND gpudyno_describe DEPENDS gpudyno_describe VERBATIM)
add_custom_target(gpudyno_manual ALL DEPENDS ${described})

set_property(TARGET gpudyno_program PROPERTY INSTALL_RPATH $ORIGIN/../lib/gpudyno)
set_property(TARGET gpudyno_shared PROPERTY INSTALL_RPATH $ORIGIN/gpudyno)
# CMake pads a search path that it will rewrite with empty entries, which the loader reads as the
# current folder. So only scripts/package, whose toolchain must not show in its packages, has two.
foreach(target IN ITEMS gpudyno_program gpudyno_shared gpudyno_mpi gpudyno_python)
  if(TARGET ${target} AND NOT CMAKE_BUILD_RPATH)
    set_target_properties(${target} PROPERTIES
      BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH_USE_LINK_PATH ON)
  endif()
endforeach()

# The notices of what the binaries hold. Debian keeps one for each package.
file(GLOB debians /usr/share/doc/*/copyright)
list(FILTER debians INCLUDE REGEX
  "/(lib(cli11|fmt|hwloc|hwy|kissfft|boost-math|tomlplusplus)-dev|nlohmann-json3-dev|opencl-c-headers|libjs-chart.js|libgomp1)/")
set(GPUDYNO_LICENCES "${debians}" CACHE STRING "Licence files, each in a folder named for its owner")
set(GPUDYNO_CARRIED "" CACHE PATH "A folder of libraries that are loaded at run time, for lib/gpudyno")

function(gpudyno_install_program component prefix)
  install(TARGETS gpudyno_program DESTINATION ${prefix}bin COMPONENT ${component} ${ARGN})
  if(TARGET gpudyno_mpi)
    install(TARGETS gpudyno_mpi DESTINATION ${prefix}lib/gpudyno COMPONENT ${component} ${ARGN})
  endif()
  set(docs ${prefix}share/doc/gpudyno)
  install(FILES ../LICENSE DESTINATION ${docs} RENAME copyright COMPONENT ${component} ${ARGN})
  install(FILES ../README.md ../CHANGELOG.md ../THIRD_PARTY.md DESTINATION ${docs}
    COMPONENT ${component} ${ARGN})
  install(DIRECTORY ../docs ../examples ../schemas DESTINATION ${docs} USE_SOURCE_PERMISSIONS
    COMPONENT ${component} ${ARGN} PATTERN __pycache__ EXCLUDE)
  foreach(licence IN LISTS GPUDYNO_LICENCES)
    cmake_path(GET licence PARENT_PATH folder)
    cmake_path(GET folder FILENAME owner)
    install(FILES ${licence} DESTINATION ${docs}/licences/${owner} COMPONENT ${component} ${ARGN})
  endforeach()
  if(GPUDYNO_CARRIED)
    install(DIRECTORY ${GPUDYNO_CARRIED}/ DESTINATION ${prefix}lib/gpudyno
      COMPONENT ${component} ${ARGN})
  endif()
  if(GPUDYNO_BUNDLE)
    install(CODE "set(program $<TARGET_FILE:gpudyno_program>)\nset(folder ${prefix}lib/gpudyno)"
      SCRIPT bundle.cmake COMPONENT ${component} ${ARGN})
  endif()
endfunction()

gpudyno_install_program(system "")
install(TARGETS gpudyno_shared EXPORT gpudyno DESTINATION lib COMPONENT system
  INCLUDES DESTINATION include)
install(DIRECTORY ../include/gpudyno DESTINATION include COMPONENT system)
install(EXPORT gpudyno NAMESPACE gpudyno:: FILE gpudynoConfig.cmake
  DESTINATION lib/cmake/gpudyno COMPONENT system)
write_basic_package_version_file(gpudynoConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/gpudynoConfigVersion.cmake
  DESTINATION lib/cmake/gpudyno COMPONENT system)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/gpudyno.1 DESTINATION share/man/man1 COMPONENT system)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/gpudyno.bash RENAME gpudyno
  DESTINATION share/bash-completion/completions COMPONENT system)

if(SKBUILD)
  gpudyno_install_program(wheel gpudyno/ EXCLUDE_FROM_ALL)
  install(TARGETS gpudyno_python DESTINATION gpudyno COMPONENT wheel EXCLUDE_FROM_ALL)
endif()

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_CONTACT "The gpudyno developers")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "dynamometer for GPUs")
set(CPACK_PACKAGE_DESCRIPTION
  "Measures what GPUs and CPUs really deliver, checks every result and says what\nis wrong. Tunes kernels, and searches radio recordings with a fused FFT.")
set(CPACK_PACKAGE_FILE_NAME gpudyno-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_COMPRESSION_TYPE xz)
set(CPACK_DEBIAN_PACKAGE_SECTION utils)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "ocl-icd-libopencl1, libopenblas0, openmpi-bin")
# Not by dpkg-shlibdeps, which would make MPI a requirement.
if(NOT CPACK_DEBIAN_PACKAGE_DEPENDS)
  execute_process(COMMAND getconf GNU_LIBC_VERSION OUTPUT_VARIABLE glibc)
  string(REGEX MATCH "[0-9.]+" glibc "${glibc}")
  set(CPACK_DEBIAN_PACKAGE_DEPENDS "libc6 (>= ${glibc}), libstdc++6 (>= 12), libudev1")
  if(NOT GPUDYNO_BUNDLE)
    string(APPEND CPACK_DEBIAN_PACKAGE_DEPENDS ", libgomp1, libhwloc15, libhwy1")
  endif()
endif()
if(NOT GPUDYNO_CARRIED)
  string(APPEND CPACK_DEBIAN_PACKAGE_DEPENDS ", libhdf5-103-1 | libhdf5-310, liblz4-1, libzstd1")
endif()
include(CPack)
