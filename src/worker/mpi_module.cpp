// For another MPI: mpicxx -shared -fPIC -O2 mpi_module.cpp -o gpudyno-mpi.so
#include "mpi_module.hpp"

#include <mpi.h>

namespace {

MPI_Request sending = MPI_REQUEST_NULL;

}  // namespace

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
