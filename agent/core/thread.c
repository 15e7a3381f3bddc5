#include "agent/core/thread.h"

#include <pthread.h>
#include <string.h>
#include <sys/syscall.h>

#include "agent/core/path.h"
#include "support/cleanup.h"

__thread struct thread *thread_self;

static struct region program_region = {.group = "program"};
static struct region thread_region = {.name = "(thread)", .group = "thread"};

static pthread_key_t ending;

/* Under the tables' lock. `all` is newest first, and also keeps leak checkers content. */
static struct thread *main_thread, *all, *idle;

/* A finished thread keeps its rows and totals, and the next new thread carries on with them. */
static void retire(void *value)
{
    struct thread *thread = value;
    if (thread != thread_self)
        return;
    thread_self = NULL;
    thread->inside = 0;
    path_unwind(thread, NULL);
    tables_lock();
    thread->next_idle = idle;
    idle = thread;
    tables_unlock();
}

/* With the tables' lock held. */
static struct thread *create(struct region *region)
{
    AUTO_FREE struct thread *thread = aligned_alloc(_Alignof(struct thread), sizeof *thread);
    if (!thread)
        return NULL;
    memset(thread, 0, sizeof *thread);
    if (!path_start_thread(thread, region, all ? all->root->thread + 1 : 0))
        return NULL;
    thread->next = all;
    all = thread;
    return TAKE(thread);
}

static void open_root(struct thread *thread, uint64_t ticks)
{
    thread->current = thread->root;
    store_release(&thread->root->opened, ticks);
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

struct thread *thread_adopt(void)
{
    if (thread_self || !load_acquire(&main_thread))
        return thread_self;
    if (syscall(SYS_gettid) == getpid())
        return thread_self = main_thread;

    KEEP_ERRNO;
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

void threads_forget(void)
{
    static void *volatile inherited; /* so that a leak checker in the child finds no fault */
    if (all && !inherited)
        inherited = all;
    thread_self = main_thread = all = idle = NULL;
}
