# libgpudyno.so: the targets that implement include/gpudyno, with everything else hidden.

set(public_targets gpudyno_staging gpudyno_placement gpudyno_spectrum gpudyno_winners)
set(exports ${CMAKE_CURRENT_LIST_DIR}/exports.map)

# CMake wants a source file, and all of the code comes from the static libraries.
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/generated/library.cpp CONTENT "")
add_library(gpudyno_shared SHARED ${PROJECT_BINARY_DIR}/generated/library.cpp)
add_library(gpudyno::gpudyno ALIAS gpudyno_shared)
target_link_libraries(gpudyno_shared PRIVATE "$<LINK_LIBRARY:WHOLE_ARCHIVE,${public_targets}>")
target_link_options(gpudyno_shared PRIVATE
  LINKER:--version-script=${exports} LINKER:--gc-sections LINKER:--as-needed)
target_include_directories(gpudyno_shared INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_compile_features(gpudyno_shared INTERFACE cxx_std_20)
set_target_properties(gpudyno_shared PROPERTIES
  OUTPUT_NAME gpudyno EXPORT_NAME gpudyno LINK_DEPENDS ${exports}
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
