/* The part of GPTL's interface that needs MPI. Every rank of the communicator must make the call.
 */
#ifndef GPTLMPI_H
#define GPTLMPI_H

#include <mpi.h>

#include "gptl.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Rank 0 writes each timer's spread over ranks and threads, by default to timing.summary. */
int GPTLpr_summary(MPI_Comm comm);
int GPTLpr_summary_file(MPI_Comm comm, const char *path);

/* MPI_Barrier inside a timer. */
int GPTLbarrier(MPI_Comm comm, const char *name);

#ifdef __cplusplus
}
#endif

#endif
