/* An MPI for one process, with handles and a status like those of no real library. */
#pragma once

enum {
    MPI_COMM_WORLD = 7,
    MPI_INT = 3
};

typedef struct {
    short source, tag;
} MPI_Status;

int MPI_Init(int *argc, char ***argv);
int MPI_Comm_size(long comm, int *size);
int MPI_Sendrecv(const void *out, int out_count, long out_type, int to, int out_tag, void *in,
                 int in_count, long in_type, int from, int in_tag, long comm, MPI_Status *status);
int MPI_Finalize(void);
