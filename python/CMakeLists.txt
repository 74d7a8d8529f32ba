find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module ${SKBUILD_SABI_COMPONENT})
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

nanobind_add_module(gpudyno_python STABLE_ABI NB_SUPPRESS_WARNINGS NB_DOMAIN gpudyno native.cpp tuning.cpp)
target_link_libraries(gpudyno_python PRIVATE gpudyno_staging gpudyno_spectrum gpudyno_tune)
# PyTorch and CuPy bring CUDA runtimes of their own, which ours must not stand in for.
target_link_options(gpudyno_python PRIVATE LINKER:--exclude-libs,ALL)

# In the build folder, python/ can go on PYTHONPATH.
set(package ${CMAKE_CURRENT_BINARY_DIR}/gpudyno)
set_target_properties(gpudyno_python PROPERTIES
  OUTPUT_NAME _native LIBRARY_OUTPUT_DIRECTORY ${package} INSTALL_RPATH $ORIGIN/lib/gpudyno)
file(MAKE_DIRECTORY ${package}/bin)
file(CREATE_LINK ${PROJECT_BINARY_DIR}/gpudyno ${package}/bin/gpudyno SYMBOLIC)
file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} gpudyno/*.py)
foreach(source IN LISTS sources)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/${source} ${CMAKE_CURRENT_BINARY_DIR}/${source} SYMBOLIC)
endforeach()
