// For another MPI: mpicxx -shared -fPIC -O2 mpi_module.cpp -o gpudyno-mpi.so
#include "mpi_module.hpp"

#include <mpi.h>

namespace {

MPI_Request sending = MPI_REQUEST_NULL;

}  // namespace

int gpudyno_mpi_speaks_pmi() {
#ifdef OPEN_MPI
  // Open MPI has Slurm's PMI only if it was built with it, as a component with a priority.
  int provided = 0;
  int index = 0;
  MPI_T_init_thread(MPI_THREAD_SINGLE, &provided);
  const bool found = MPI_T_cvar_get_index("pmix_s2_priority", &index) == MPI_SUCCESS ||
                     MPI_T_cvar_get_index("pmix_s1_priority", &index) == MPI_SUCCESS;
  // Finalising the tools' interface before MPI starts would tear down what that needs.
  return found ? 1 : 0;
#else
  return 1;
#endif
}

void gpudyno_mpi_start(int* rank, int* size) {
  int provided = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, rank);
  MPI_Comm_size(MPI_COMM_WORLD, size);
}

void gpudyno_mpi_finish() { MPI_Finalize(); }

void gpudyno_mpi_send(int to, const char* bytes, int count) {
  MPI_Isend(bytes, count, MPI_BYTE, to, 0, MPI_COMM_WORLD, &sending);
}

int gpudyno_mpi_sent() {
  int done = 0;
  MPI_Test(&sending, &done, MPI_STATUS_IGNORE);
  return done;
}

int gpudyno_mpi_peek(int from) {
  int arrived = 0;
  int count = -1;
  MPI_Status status;
  // The first probe may only move the message along.
  for (int probe = 0; probe < 2 && arrived == 0; ++probe)
    MPI_Iprobe(from, 0, MPI_COMM_WORLD, &arrived, &status);
  if (arrived != 0) MPI_Get_count(&status, MPI_BYTE, &count);
  return count;
}

void gpudyno_mpi_receive(int from, char* bytes, int count) {
  MPI_Recv(bytes, count, MPI_BYTE, from, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}
