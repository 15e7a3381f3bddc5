/* libperfd-sampling, which perfd-wrap preloads only where samples may be taken by a signal. It
 * brings new threads in, and keeps the signal from being blocked: a pending one would end the
 * program's next sigwait, ppoll or sigsuspend. */
#include <pthread.h>
#include <signal.h>

#include "agent/core/next.h"
#include "agent/core/quiet.h"
#include "agent/sampling/sampling.h"

NEXT_OF(pthread_create);
NEXT_OF(pthread_sigmask);
NEXT_OF(sigprocmask);

struct start {
    void *(*routine)(void *);
    void *argument;
};

static NOINLINE struct start enter(struct start *given)
{
    KEEP_ERRNO;
    OWN_CALLS;
    struct start start = *given;
    free(given);
    perfd_sampling_enter_thread();
    return start;
}

static void *run_sampled(void *given)
{
    struct start start = enter(given);
    return start.routine(start.argument);
}

static struct start *new_start(void)
{
    KEEP_ERRNO;
    OWN_CALLS;
    return perfd_sampling_signal() ? malloc(sizeof(struct start)) : NULL;
}

EXPORT int pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
                          void *(*routine)(void *), void *argument)
{
    struct start *start = new_start();
    if (!start)
        return NEXT(pthread_create)(thread, attributes, routine, argument);
    *start = (struct start){routine, argument};
    int result = NEXT(pthread_create)(thread, attributes, run_sampled, start);
    if (result != 0) {
        OWN_CALLS;
        free(start);
    }
    return result;
}

/* A set with hardly any signal missing means "all". Another that names ours is a use for it. */
static const sigset_t *without_ours(int how, const sigset_t *set, sigset_t *room)
{
    int ours = set && how != SIG_UNBLOCK ? perfd_sampling_signal() : 0;
    if (!ours || !sigismember(set, ours))
        return set;
    if (!sigismember(set, SIGPWR) && !sigismember(set, SIGRTMAX - 1)) {
        perfd_sampling_yield(ours);
        return set;
    }
    *room = *set;
    sigdelset(room, ours);
    return room;
}

EXPORT int pthread_sigmask(int how, const sigset_t *set, sigset_t *old)
{
    sigset_t room;
    return NEXT(pthread_sigmask)(how, without_ours(how, set, &room), old);
}

EXPORT int sigprocmask(int how, const sigset_t *set, sigset_t *old)
{
    sigset_t room;
    return NEXT(sigprocmask)(how, without_ours(how, set, &room), old);
}
