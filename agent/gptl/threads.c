#include "agent/gptl/threads.h"

#include <pthread.h>

#include "agent/gptl/faults.h"
#include "support/cleanup.h"

int omp_get_thread_num(void) __attribute__((weak, visibility("default")));

struct crew threads;
__thread struct timers *threads_self __attribute__((tls_model("initial-exec")));

static struct slot {
    pthread_t owner;
    bool is_taken;
} slots[MOST_THREADS];

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_key_t ending;
static bool follows_endings;

static void take_lock(void)
{
    pthread_mutex_lock(&lock);
}

static void give_lock(void)
{
    pthread_mutex_unlock(&lock);
}

/* The agent closes the thread's regions itself. */
static void retire(void *value)
{
    struct timers *timers = value;
    for (; timers->top != &timers->root; timers->top = timers->top->above)
        timers->top->watch.started = timers->top->depth_of_recursion = 0;
    timers->too_deep = 0;
    threads_self = NULL;
    take_lock();
    slots[timers->thread].is_taken = false;
    give_lock();
}

/* OpenMP's number if that is free. Else that of an ended thread with the same id, which keeps a
 * stream of short threads from using up the numbers; else a new one; else any that is free. */
static int choose_number(void)
{
    int count = threads.count, wanted = omp_get_thread_num ? omp_get_thread_num() : 0;
    if (count > 0 && wanted > 0 && wanted < MOST_THREADS && !slots[wanted].is_taken)
        return wanted;
    int vacant = -1;
    for (int number = 1; number < count; number++) {
        if (slots[number].is_taken)
            continue;
        if (threads.tables[number] && pthread_equal(slots[number].owner, pthread_self()))
            return number;
        vacant = number;
    }
    return count < MOST_THREADS ? count : vacant;
}

/* With the lock held. */
static struct timers *take_slot(int number)
{
    struct timers *timers = crew_enlist(&threads, number);
    slots[number] = (struct slot){pthread_self(), timers != NULL};
    return timers;
}

static void follow_threads(void)
{
    follows_endings = pthread_key_create(&ending, retire) == 0;
    pthread_atfork(take_lock, give_lock, give_lock);
}

struct timers *threads_own(const char *function)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (likely(threads_self))
        return threads_self;
    KEEP_ERRNO;
    pthread_once(&once, follow_threads);
    take_lock();
    int number = choose_number();
    threads_self = number < 0 ? NULL : take_slot(number);
    give_lock();
    if (!threads_self)
        fault_error(function, "no room for the timers of another thread");
    else if (follows_endings)
        pthread_setspecific(ending, threads_self);
    return threads_self;
}
