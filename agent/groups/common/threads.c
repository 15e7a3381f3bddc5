/* Tells the program's threads from those that MPI and perfd start for themselves. */
#include <pthread.h>

#include "agent/groups/frame/guests.h"

NEXT_OF(pthread_create);

struct start {
    void *(*routine)(void *);
    void *argument;
    bool is_librarys;
};

static __thread bool is_librarys __attribute__((tls_model("initial-exec")));
static pthread_key_t ending;
static bool has_key;

/* The C library frees memory after the last destructor, when a new row would never be closed. */
static void on_end(void *unused)
{
    (void)unused;
    perfd_traced_leave_thread_out();
}

static struct start settle_in(struct start *given)
{
    KEEP_ERRNO;
    OWN_CALLS;
    struct start start = *given;
    free(given);
    if ((is_librarys = start.is_librarys))
        perfd_traced_leave_thread_out();
    else if (has_key)
        pthread_setspecific(ending, &ending);
    return start;
}

/* It ends with a jump, so the thread's stack is as it would be without us. */
static void *run(void *given)
{
    struct start start = settle_in(given);
    return start.routine(start.argument);
}

static struct start *pack(struct start start)
{
    KEEP_ERRNO;
    OWN_CALLS;
    struct start *copy = malloc(sizeof *copy);
    if (copy)
        *copy = start;
    return copy;
}

EXPORT int pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
                          void *(*routine)(void *), void *argument)
{
    enum traced_state state = perfd_traced_where(TRACED_ORIGIN).state;
    bool for_library = is_librarys || state == TRACED_HIDDEN || state == TRACED_OWN;
    struct start *start = pack((struct start){routine, argument, for_library});
    if (!start)
        return NEXT(pthread_create)(thread, attributes, routine, argument);
    int result = NEXT(pthread_create)(thread, attributes, run, start);
    if (result != 0) {
        OWN_CALLS;
        free(start);
    }
    return result;
}

__attribute__((constructor)) static void make_key(void)
{
    has_key = pthread_key_create(&ending, on_end) == 0;
}
