// The interface of gpudyno-mpi.so. A failure inside MPI ends the job, as is MPI's way.
#pragma once

#pragma GCC visibility push(default)
extern "C" {

/// 0 if this MPI would abort under a launcher that offers only PMI-1 or PMI-2.
int gpudyno_mpi_speaks_pmi();

void gpudyno_mpi_start(int* rank, int* size);
void gpudyno_mpi_finish();

/// One message is on its way at a time. `bytes` must stay until gpudyno_mpi_sent() says 1.
void gpudyno_mpi_send(int to, const char* bytes, int count);
int gpudyno_mpi_sent();

/// The size of the next message from that rank, or -1 if none has come.
int gpudyno_mpi_peek(int from);
void gpudyno_mpi_receive(int from, char* bytes, int count);
}
#pragma GCC visibility pop
