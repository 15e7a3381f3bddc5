/* What part a call plays between ranks, which a trace tells only by the call's name. */
#pragma once

#include "sql/trace/trace.h"

enum role {
    ROLE_NONE, /* not MPI */
    ROLE_OTHER_MPI,
    ROLE_INIT,
    ROLE_FINALIZE,
    ROLE_POINT_TO_POINT,
    ROLE_BUFFERED_SEND,    /* which no receiver can hold */
    ROLE_SYNCHRONOUS_SEND, /* which waits for its receiver, however small it is */
    ROLE_PROBE,
    ROLE_POLL, /* asks, and does not wait */
    ROLE_BARRIER,
    ROLE_ALL_TO_ALL,
    ROLE_FROM_ROOT,
    ROLE_TO_ROOT,
    ROLE_SOME_TO_SOME, /* a collective in which a rank need not hear from all others */
    ROLE_ONE_SIDED,
    ROLE_FILE,
};

/* A role for each of the trace's routines. The caller frees them. */
enum role *roles_of(const struct trace_contents *contents);

/* Whether `call` is the MPI call `base`, such as "Bcast", or its non-blocking or large form. */
bool role_is_form_of(const char *call, const char *base);
