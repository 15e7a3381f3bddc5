#include "agent/core/thread.h"

#include <signal.h>

__thread struct thread *thread_self __attribute__((tls_model("initial-exec")));

uint64_t path_epoch;

bool thread_is_on_signal_stack(void)
{
    KEEP_ERRNO;
    stack_t signal_stack;
    return sigaltstack(NULL, &signal_stack) == 0 && signal_stack.ss_flags & SS_ONSTACK;
}
