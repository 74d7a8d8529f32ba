# Puts files and portable kernels into the binary.

# gpudyno_embed(TARGET NAME FILE) declares `std::string_view gpudyno::embedded::NAME()` in
# "embedded/NAME.hpp". A zero byte follows the view's end. FILE may be generated.
function(gpudyno_embed target name file)
  cmake_path(ABSOLUTE_PATH file)
  set(stem ${PROJECT_BINARY_DIR}/generated/embedded/${name})
  file(CONFIGURE OUTPUT ${stem}.hpp @ONLY CONTENT [[
#pragma once
#include <string_view>
namespace gpudyno::embedded {
extern "C" const char gpudyno_@name@_begin[], gpudyno_@name@_end[];
inline std::string_view @name@() {
  return {gpudyno_@name@_begin, std::size_t(gpudyno_@name@_end - gpudyno_@name@_begin)};
}
}
]])
  file(CONFIGURE OUTPUT ${stem}.cpp @ONLY CONTENT [[
asm(R"(
.pushsection .rodata
.global gpudyno_@name@_begin, gpudyno_@name@_end
.hidden gpudyno_@name@_begin, gpudyno_@name@_end
.balign 16
gpudyno_@name@_begin:
.incbin "@file@"
gpudyno_@name@_end:
.byte 0
.popsection
)");
]])
  target_sources(${target} PRIVATE ${stem}.cpp)
  set_source_files_properties(${stem}.cpp PROPERTIES
    OBJECT_DEPENDS ${file} SKIP_UNITY_BUILD_INCLUSION ON)
endfunction()

# gpudyno_cuda_kernels(TARGET NAME FILE) embeds NAME_image, which is empty in a build without nvcc.
function(gpudyno_cuda_kernels target name source)
  cmake_path(ABSOLUTE_PATH source)
  set(root ${PROJECT_SOURCE_DIR}/src)
  set(image ${CMAKE_CURRENT_BINARY_DIR}/${name}.fatbin)
  if(GPUDYNO_HAS_CUDA)
    set(codes "")
    foreach(architecture IN LISTS CMAKE_CUDA_ARCHITECTURES)
      string(REGEX MATCH "^[0-9]+" number ${architecture})
      if(NOT number)  # all, all-major or native
        list(APPEND codes -arch=${architecture})
        continue()
      endif()
      if(NOT architecture MATCHES "-virtual$")
        list(APPEND codes -gencode=arch=compute_${number},code=sm_${number})
      endif()
      if(NOT architecture MATCHES "-real$")
        list(APPEND codes -gencode=arch=compute_${number},code=compute_${number})
      endif()
    endforeach()
    separate_arguments(flags UNIX_COMMAND "${CMAKE_CUDA_FLAGS}")
    list(APPEND codes ${flags})
    if(GPUDYNO_WERROR)
      list(APPEND codes -Werror=all-warnings)
    endif()
    if(CMAKE_CUDA_HOST_COMPILER)
      list(APPEND codes -ccbin=${CMAKE_CUDA_HOST_COMPILER})
    endif()
    add_custom_command(OUTPUT ${image} DEPENDS ${source} DEPFILE ${image}.d VERBATIM
      COMMAND ${CMAKE_CUDA_COMPILER} -x cu -std=c++20 -fatbin --fmad=false ${codes} -I${root}
              -MMD -MF ${image}.d -o ${image} ${source})
  else()
    add_custom_command(OUTPUT ${image} VERBATIM COMMAND ${CMAKE_COMMAND} -E touch ${image})
  endif()
  gpudyno_embed(${target} ${name}_image ${image})
endfunction()

# gpudyno_portable_kernels(TARGET NAME FILE...) joins the prelude and the files into one source and
# embeds it twice: NAME_source for OpenCL to compile at run time, and NAME_image, compiled by nvcc.
function(gpudyno_portable_kernels target name)
  set(root ${PROJECT_SOURCE_DIR}/src)
  set(files ${root}/core/portable.h ${root}/core/seeded.h ${root}/device/prelude.cl)
  foreach(file IN LISTS ARGN)
    cmake_path(ABSOLUTE_PATH file)
    list(APPEND files ${file})
  endforeach()

  set(source ${CMAKE_CURRENT_BINARY_DIR}/${name}.cl)
  add_custom_command(OUTPUT ${source} DEPENDS ${files} VERBATIM
    COMMAND ${CMAKE_COMMAND} -E cat ${files} > ${source})
  gpudyno_embed(${target} ${name}_source ${source})
  gpudyno_cuda_kernels(${target} ${name} ${source})
endfunction()
