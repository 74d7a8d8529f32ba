# The settings that all of our code shares, and the function that declares a folder's target.

add_library(gpudyno_settings INTERFACE)
target_include_directories(gpudyno_settings INTERFACE
  ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)
target_include_directories(gpudyno_settings SYSTEM INTERFACE ${PROJECT_BINARY_DIR}/generated)
target_compile_options(gpudyno_settings INTERFACE
  # Designated initialisers leave out the fields that keep their defaults.
  # In a unity file, GCC takes each source for a header, whose anonymous namespaces would leak.
  "$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wno-missing-field-initializers;-Wno-subobject-linkage>")
if(GPUDYNO_WERROR)
  target_compile_options(gpudyno_settings INTERFACE
    "$<$<COMPILE_LANGUAGE:CXX>:-Werror>" "$<$<COMPILE_LANGUAGE:CUDA>:-Werror=all-warnings>")
endif()

# gpudyno_library(NAME ...) declares the static library gpudyno_NAME.
#   COLD     nothing in it is timed or loops over samples, so it gets the quicker -O1
#   SOURCES  always built
#   SIMD     Highway sources, which include themselves once for each instruction set
#   CUDA     built only with nvcc (.cu or .cpp); NO_CUDA holds the stubs that replace them
#   LINK     what it depends on
# Its C++ files compile a few at a time as one unit: alone, a small file spends most of its time on
# the standard library's headers. So the names in their anonymous namespaces must differ.
function(gpudyno_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "COLD" "" "SOURCES;SIMD;CUDA;NO_CUDA;LINK")
  set(target gpudyno_${name})
  add_library(${target} STATIC ${arg_SOURCES} ${arg_SIMD})
  target_link_libraries(${target} PUBLIC gpudyno_settings ${arg_LINK})
  if(NOT DEFINED CMAKE_UNITY_BUILD)
    set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 10)
  endif()
  if(arg_COLD)
    target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-O1>)
  endif()
  if(arg_SIMD)
    target_link_libraries(${target} PRIVATE PkgConfig::highway)
    # A multiply and an add stay two operations unless the source asks for MulAdd.
    set_source_files_properties(${arg_SIMD} PROPERTIES
      SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS "-O2;-ffp-contract=off")
  endif()
  if(GPUDYNO_HAS_CUDA AND arg_CUDA)
    target_sources(${target} PRIVATE ${arg_CUDA})
    target_link_libraries(${target} PUBLIC CUDA::cudart_static)
  else()
    target_sources(${target} PRIVATE ${arg_NO_CUDA})
  endif()
endfunction()
