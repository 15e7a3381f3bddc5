#include "agent/groups/frame/guests.h"

#include "agent/api/probe.h"
#include "agent/core/self.h"

static __thread bool is_left_out __attribute__((tls_model("initial-exec")));

void perfd_traced_expect_vfork(void)
{
    if (thread_self)
        thread_self->has_vforked = true;
    perfd_thread_traced = NULL;
}

bool guests_is_vfork_child(struct thread *thread)
{
    return thread->has_vforked = !self_is_owner();
}

void perfd_traced_leave_thread_out(void)
{
    is_left_out = true;
}

bool guests_hold_thread(void)
{
    return (is_left_out && !thread_self) || !self_is_owner();
}

static bool is_call(const struct frame *frame)
{
    return frame->region->is_traced && !frame->region->runs_program;
}

/* A library's function holds no setjmp of the program's. So a signal handler or a callback that
 * jumps leaves it, unless it jumps within itself: then the call is merely closed too early. */
void perfd_traced_abandon(size_t count)
{
    struct thread *thread = thread_self;
    if (!thread || !thread->rows || (thread->busy && !thread->leaf) || thread->inside ||
        quiet_now() || (thread->has_vforked && guests_is_vfork_child(thread)))
        return;
    KEEP_ERRNO;
    leaf_give_frame(thread);
    traced_claim(thread, (uintptr_t)__builtin_dwarf_cfa());
    while (count-- > 0 && is_call(thread->frames.top))
        unwind_frame(thread, thread->frames.top);
    probe_release(thread);
}
