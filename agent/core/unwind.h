/* Mends a thread's stack when its regions do not end in order: after longjmp or an exception, when
 * an end is missing or has no begin, and when a region begins or ends in a function of its own. */
#pragma once

#include "agent/core/thread.h"

/* Closes the functions, and any MPI call, that were deeper than code which now runs at `stack`. */
void unwind_to_stack(struct thread *thread, uintptr_t stack);

/* Closes what the function that is being entered cannot have been called from. Returns the reach
 * of its probe, for the memo; 0 if it has no frame of its own on the machine's stack. */
uintptr_t unwind_to_caller(struct thread *thread, uintptr_t function,
                           const struct entrance *entrance);

/* Ends a function, a loop or a traced call. Regions that it began go on; code above it was left by
 * a jump. */
void unwind_frame(struct thread *thread, struct frame *frame);

/* Ends the function's innermost call, if it has one open. */
void unwind_function(struct thread *thread, uintptr_t function);

/* Ends the region's innermost call, or reports that it has none. `site` is the end's. */
void unwind_region(struct thread *thread, struct region *region, uintptr_t site);

/* Ends the region's innermost call, if it has one open. Regions that were begun inside it go on. */
void unwind_overlapping(struct thread *thread, const struct region *region);

/* After a signal handler left a probe half-done, by longjmp. */
void unwind_broken_probe(struct thread *thread);

/* When the thread ends: closes everything but its own row. */
void unwind_all(struct thread *thread);

/* When the process ends: names the regions that are still open. The collector counts an open row's
 * missing end, and this those of its recursions. */
void unwind_report_open(struct thread *thread);
