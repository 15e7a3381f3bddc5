/* Has a new thread counted from its first instruction, though it may never come to a probe. */
#include <pthread.h>
#include <threads.h>

#include "agent/core/memory.h"
#include "agent/core/next.h"
#include "agent/core/quiet.h"
#include "agent/core/threads.h"
#include "agent/counters/ledger.h"
#include "agent/counters/meters.h"

NEXT_OF(pthread_create);
NEXT_OF(thrd_create);

struct birth {
    union {
        void *(*posix)(void *);
        thrd_start_t standard;
    };
    void *argument;
    bool is_librarys; /* MPI's own threads are in the totals, but get no row and no number */
    struct birth *next_idle;
};

static struct birth *idle; /* under the tables' lock */
static __thread bool is_librarys __attribute__((tls_model("initial-exec")));

static bool is_counting(void)
{
    return unlikely(load_relaxed(&counted.term_count)) && !quiet_now();
}

/* Not by malloc, which would give the new thread a heap that it might never have needed. */
static struct birth *pack(struct birth birth)
{
    KEEP_ERRNO;
    birth.is_librarys = is_librarys || (thread_self && thread_self->inside);
    tables_lock();
    struct birth *copy = idle ? idle : memory_take(sizeof *copy);
    if (copy) {
        idle = copy->next_idle;
        *copy = birth;
    }
    tables_unlock();
    return copy;
}

static struct birth unpack(struct birth *copy)
{
    KEEP_ERRNO;
    tables_lock();
    struct birth birth = *copy;
    copy->next_idle = idle;
    idle = copy;
    tables_unlock();
    return birth;
}

static NOINLINE struct birth settle_in(struct birth *copy)
{
    QUIET;
    struct birth birth = unpack(copy);
    is_librarys = birth.is_librarys;
    if (meters_claim() && !is_librarys && thread_adopt())
        ledger_update();
    return birth;
}

/* These end with a jump, so the thread's stack is as it would be without us. */
static void *run_posix(void *copy)
{
    struct birth birth = settle_in(copy);
    return birth.posix(birth.argument);
}

static int run_standard(void *copy)
{
    struct birth birth = settle_in(copy);
    return birth.standard(birth.argument);
}

EXPORT int pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
                          void *(*routine)(void *), void *argument)
{
    struct birth *birth =
        is_counting() ? pack((struct birth){.posix = routine, .argument = argument}) : NULL;
    if (!birth)
        return NEXT(pthread_create)(thread, attributes, routine, argument);
    int result = NEXT(pthread_create)(thread, attributes, run_posix, birth);
    if (result != 0)
        unpack(birth);
    return result;
}

EXPORT int thrd_create(thrd_t *thread, thrd_start_t routine, void *argument)
{
    struct birth *birth =
        is_counting() ? pack((struct birth){.standard = routine, .argument = argument}) : NULL;
    if (!birth)
        return NEXT(thrd_create)(thread, routine, argument);
    int result = NEXT(thrd_create)(thread, run_standard, birth);
    if (result != thrd_success)
        unpack(birth);
    return result;
}
