gpudyno_library(launcher COLD SOURCES launcher.cpp LINK gpudyno_core)
gpudyno_library(worker COLD
  SOURCES channel.cpp cluster.cpp inventory.cpp rank_assignment.cpp serve.cpp supervisor.cpp
          this_host.cpp world.cpp
  LINK gpudyno_device gpudyno_launcher gpudyno_result)

# MPI libraries differ in their binary interfaces, so one small module holds all that sees mpi.h.
set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI QUIET COMPONENTS CXX)
if(MPI_CXX_FOUND)
  add_library(gpudyno_mpi MODULE mpi_module.cpp)
  target_link_libraries(gpudyno_mpi PRIVATE gpudyno_settings MPI::MPI_CXX)
  set_target_properties(gpudyno_mpi PROPERTIES
    PREFIX "" OUTPUT_NAME gpudyno-mpi LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  add_dependencies(gpudyno_worker gpudyno_mpi)
else()
  message(STATUS "gpudyno: no MPI was found, so each task of a launcher will write its own file")
endif()
