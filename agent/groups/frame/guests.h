/* Code that runs in the program's memory, but whose calls are not the program's: a child of vfork,
 * and the threads that MPI or perfd starts. The library in agent/groups/common tells of them. */
#pragma once

#include "agent/groups/traced.h"

/* Names the code of GPTL's library, whose calls are perfd's own as the agent's are. */
EXPORT void perfd_traced_note_own_code(struct code_range code);

/* Goes right before vfork. */
EXPORT void perfd_traced_expect_vfork(void);

/* From now on, the calling thread's traced calls do not get it a row of its own: it is a library's
 * thread, or is about to end. */
EXPORT void perfd_traced_leave_thread_out(void);

/* Closes up to `count` of the innermost traced calls, which longjmp or an exception is leaving. */
EXPORT void perfd_traced_abandon(size_t count);

/* True after perfd_traced_leave_thread_out, in a thread that has no row. */
bool guests_hold_thread(void);

/* For a thread that has called vfork. */
bool guests_is_vfork_child(struct thread *thread);
