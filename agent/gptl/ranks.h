/* The little MPI that GPTL needs. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "agent/gptl/binding.h"

/* The ranks of a communicator, on a copy of it, so that the program receives none of our messages.
 * perfd does not record them either. */
struct ranks {
    int own, count;
    comm_word comm;
};

/* Collective. A program that does not use MPI is one rank, whatever `comm` holds. */
int ranks_open(struct ranks *ranks, comm_word comm, const char *function);
void ranks_close(struct ranks *ranks);

bool ranks_send(const struct ranks *ranks, int to, const void *bytes, size_t size);
bool ranks_receive(const struct ranks *ranks, int from, void *bytes, size_t room);

/* This one is the program's own call, and is recorded. Without MPI it does nothing. */
int ranks_barrier(comm_word comm, const char *function);

comm_word ranks_comm_from_fortran(int comm);
