/* What MPI's wrappers tell the trace. Entries and exits reach it through stream.h.
 *
 * Each event belongs to the MPI call that the thread has just left. None of these waits, allocates
 * or changes errno, and each does nothing while the program has turned tracing off. */
#pragma once

#include "agent/trace/stream.h"
#include "proto/trace_note.h"

/* Whether the process runs with --trace. It does not change after the first MPI call. */
extern bool trace_is_wanted __attribute__((visibility("hidden")));

/* `kind` is TRACE_SEND, TRACE_POST, TRACE_RECEIVE or TRACE_COMPLETE. */
ALWAYS_INLINE void trace_add_message(struct thread *thread, enum trace_kind kind,
                                     const struct trace_message *message)
{
    if (likely(thread->stream))
        stream_add_message(thread->stream, kind, *message);
}

ALWAYS_INLINE void trace_add_collective(struct thread *thread,
                                        const struct trace_collective *collective)
{
    trace_add_message(thread, TRACE_COLLECTIVE,
                      &(struct trace_message){collective->comm, collective->ordinal,
                                              collective->bytes, collective->request,
                                              collective->root, 0});
}

/* Before the first event that names it. It is kept even while tracing is off, and may allocate. */
void trace_define_comm(const struct comm_note *comm);
