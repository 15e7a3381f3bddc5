#include "agent/core/own_thread.h"

#include "agent/core/quiet.h"

#define STACK_SIZE ((size_t)256 << 10)

bool own_thread_start(pthread_t *thread, void *(*run)(void *))
{
    QUIET; /* the thread inherits the blocked signals */
    pthread_attr_t small_stack;
    pthread_attr_init(&small_stack);
    pthread_attr_setstacksize(&small_stack, STACK_SIZE);
    /* Thread-local data comes out of the stack, and a program may have more than fits. */
    bool runs = pthread_create(thread, &small_stack, run, NULL) == 0 ||
                pthread_create(thread, NULL, run, NULL) == 0;
    pthread_attr_destroy(&small_stack);
    return runs;
}

void own_thread_begin(const char *name)
{
    quiet_for_good();
    quiet_hide_accesses(true);
    pthread_setname_np(pthread_self(), name);
}

void own_thread_end(void)
{
    quiet_hide_accesses(false);
}
