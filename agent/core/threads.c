#include "agent/core/threads.h"

#include <pthread.h>
#include <sys/syscall.h>

#include "agent/core/memory.h"
#include "agent/core/quiet.h"
#include "agent/core/stack.h"
#include "agent/core/unwind.h"
#include "agent/trace/stream.h"

static struct region program_region = {.group = "program"};
static struct region thread_region = {.name = "(thread)", .group = "thread"};

static pthread_key_t ending;

/* Under the tables' lock. */
static struct thread *main_thread, *idle;
static uint32_t thread_count;

/* A finished thread keeps its rows and totals, and the next new thread carries on with them. */
static void retire(void *value)
{
    struct thread *thread = value;
    if (thread != thread_self)
        return;
    /* The program's own destructors get their turn first. */
    if ((thread->is_ending = !thread->is_ending)) {
        pthread_setspecific(ending, thread);
        return;
    }
    quiet_for_good();
    thread_self = NULL;
    for (struct thread *state = thread; state; state = state->for_handlers)
        unwind_all(state);
    path_end_thread(thread);
    tables_lock();
    thread->next_idle = idle;
    idle = thread;
    tables_unlock();
}

/* With the tables' lock held. */
static struct thread *create(struct region *region)
{
    struct thread *thread = memory_take(sizeof *thread + THREAD_ANNEX);
    if (!thread || !path_start_index(thread) || !path_add_root(thread, region, thread_count))
        return NULL;
    thread->stream = stream_create(thread->root);
    thread_count++;
    return thread;
}

static void open_root(struct thread *thread, uint64_t ticks)
{
    thread->current = thread->root;
    store_release(&thread->root->opened, ticks);
    stream_path(thread, POOL_ENTER, thread->root, ticks);
}

int threads_start(const char *program, uint64_t start_ticks, struct error *error)
{
    if (!program_region.name && (errno = pthread_key_create(&ending, retire)))
        return error_errno(error, "cannot follow threads");
    program_region.name = program;
    tables_lock();
    struct thread *thread = create(&program_region);
    tables_unlock();
    if (!thread)
        return error_set(error, "no memory for the profile");
    open_root(thread, start_ticks);
    store_release(&main_thread, thread);
    return 0;
}

bool threads_are_recorded(void)
{
    return load_acquire(&main_thread);
}

struct thread *thread_adopt(void)
{
    if (thread_self || !load_acquire(&main_thread))
        return thread_self;
    if (syscall(SYS_gettid) == getpid())
        return thread_self = main_thread;

    QUIET;
    tables_lock();
    struct thread *thread = idle ? idle : create(&thread_region);
    if (idle)
        idle = idle->next_idle;
    tables_unlock();
    if (!thread) {
        tables_count_loss(LOSS_NO_MEMORY);
        return NULL;
    }
    open_root(thread, clock_ticks());
    pthread_setspecific(ending, thread);
    return thread_self = thread;
}

struct thread *thread_for_handlers(struct thread *thread)
{
    if (thread->for_handlers)
        return thread->for_handlers;
    QUIET;
    tables_lock();
    struct thread *state = memory_take(sizeof *state);
    if (state) {
        state->current = state->root = thread->root;
        state->stream = thread->stream;
    }
    if (state && path_start_index(state) && stack_start(state))
        thread->for_handlers = state;
    else
        tables_count_loss(LOSS_NO_MEMORY);
    tables_unlock();
    return thread->for_handlers;
}

void threads_forget(void)
{
    thread_self = thread_probed = perfd_thread_traced = main_thread = idle = NULL;
    thread_count = 0;
}
