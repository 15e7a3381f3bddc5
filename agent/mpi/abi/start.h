/* The start of MPI, as far as it depends on the ABI. */
#pragma once

#include "agent/mpi/abi/abi.h"

extern const struct wrappers abi_wrappers[CALLS] PER_ABI(abi_wrappers);

/* The wrappers, if the loaded library has this ABI; else NULL. */
const struct wrappers *abi_attach(void) PER_ABI(abi_attach);

/* Before MPI_Init, and after it with what that returned. */
int start_count_threads(void) PER_ABI(start_count_threads);
void start_world(int threads_before) PER_ABI(start_world);

/* After MPI_Session_init, and before MPI_Session_finalize. */
void start_session(const void *session, int threads_before) PER_ABI(start_session);
void start_end_session(const void *session) PER_ABI(start_end_session);
