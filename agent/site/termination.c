#include "agent/site/termination.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <signal.h>

#include "agent/core/next.h"
#include "agent/core/quiet.h"
#include "agent/counters/counters.h"
#include "agent/sampling/sampling.h"
#include "agent/site/keeper.h"
#include "client-lib/client.h"
#include "client-lib/socket.h"
#include "proto/clock.h"
#include "support/cleanup.h"

#define ALIVE_WAIT_MS 1000
#define DONE_WAIT_MS 5000

static pid_t guarded; /* 0 until then; a child of fork is not guarded */
static const struct endpoint *collector;
static uint64_t token;
static pid_t dying;

/* What the program would see without us: the default, with its own flags and mask. */
static struct sigaction apparent;

NEXT_OF(sigaction);
NEXT_OF(signal);
NEXT_OF(__sysv_signal);
NEXT_DEFINE(next_sigset, "sigset", NULL);
NEXT_OF(_exit);

/* On a connection of its own, since the signal may have come in the middle of a batch. */
static void have_published(void)
{
    CLIENT(client, CLIENT_SMALL, CLIENT_SMALL);
    AUTO_CLOSE int directory = open(collector->runtime, O_PATH | O_DIRECTORY | O_CLOEXEC);
    int socket = socket_connect_at(directory, collector->name);
    if (socket < 0)
        return;
    Wire__Dying message = WIRE__DYING__INIT;
    message.token = token;
    Wire__Request request = WIRE__REQUEST__INIT;
    request.body_case = WIRE__REQUEST__BODY_DYING;
    request.dying = &message;
    struct error ignored;
    client_attach(&client, socket);
    client_request(&client, &request, clock_ms() + ALIVE_WAIT_MS, clock_ms() + DONE_WAIT_MS,
                   &ignored);
}

/* With all signals blocked. Of two threads that end the process, the first has its way. */
static void prepare_to_die(void)
{
    OWN_CALLS;
    if (__atomic_exchange_n(&dying, guarded, __ATOMIC_ACQ_REL) == guarded)
        termination_yield();
    if (collector)
        have_published();
    keeper_leave();
}

static void on_sigterm(int number)
{
    if (guarded == getpid())
        prepare_to_die();
    /* Not by returning: the mask that comes back may block it, as after sigsuspend. */
    sigset_t term;
    sigemptyset(&term);
    sigaddset(&term, number);
    NEXT(sigaction)(number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    raise(number);
    pthread_sigmask(SIG_UNBLOCK, &term, NULL);
}

void termination_yield(void)
{
    while (load_acquire(&dying) == getpid())
        pause();
}

static void stand_in_for_default(void)
{
    KEEP_ERRNO;
    struct sigaction now, ours = {.sa_handler = on_sigterm};
    sigfillset(&ours.sa_mask);
    if (guarded != getpid() || NEXT(sigaction)(SIGTERM, NULL, &now) < 0 ||
        now.sa_handler != SIG_DFL)
        return;
    NEXT(sigaction)(SIGTERM, &ours, &apparent);
    if (apparent.sa_handler != SIG_DFL) /* another thread was quicker */
        NEXT(sigaction)(SIGTERM, &apparent, NULL);
}

EXPORT int sigaction(int number, const struct sigaction *action, struct sigaction *old)
{
    if (action)
        perfd_sampling_yield(number);
    int result = NEXT(sigaction)(number, action, old);
    if (old && result == 0 && sampling_hides(number))
        *old = (struct sigaction){.sa_handler = SIG_DFL};
    if (number != SIGTERM || result < 0)
        return result;
    if (old && old->sa_handler == on_sigterm)
        *old = apparent;
    if (action)
        stand_in_for_default();
    return result;
}

static sighandler_t after_setting(int number, sighandler_t old)
{
    if (number == SIGTERM)
        stand_in_for_default();
    return old == on_sigterm ? SIG_DFL : old;
}

EXPORT sighandler_t signal(int number, sighandler_t handler)
{
    perfd_sampling_yield(number);
    return after_setting(number, NEXT(signal)(number, handler));
}

/* What signal() is in a program that is compiled as strict ISO C. */
EXPORT sighandler_t __sysv_signal(int number, sighandler_t handler)
{
    perfd_sampling_yield(number);
    return after_setting(number, NEXT(__sysv_signal)(number, handler));
}

EXPORT sighandler_t sigset(int number, sighandler_t handler)
{
    perfd_sampling_yield(number);
    return after_setting(number,
                         ((__typeof__(&signal))next_address(&next_sigset))(number, handler));
}

/* This is how dash ends, and how a program's own handler of SIGTERM often does. */
EXPORT void _exit(int status)
{
    counters_refresh(true);
    if (guarded == getpid()) {
        sigset_t all;
        sigfillset(&all);
        pthread_sigmask(SIG_SETMASK, &all, NULL);
        prepare_to_die();
    }
    NEXT(_exit)(status);
    __builtin_unreachable();
}

EXPORT void _Exit(int status)
{
    _exit(status);
}

/* If the program's calls do not come through us, it would see our handler. */
static bool is_interposed(void)
{
    return next_is_ours(dlsym(RTLD_DEFAULT, "sigaction"));
}

void termination_guard(const struct endpoint *own_collector, uint64_t own_token)
{
    /* The first process of a pid namespace does not die of a signal that it leaves alone. */
    if (!getenv("SLURM_JOB_ID") || getpid() == 1 || !is_interposed())
        return;
    if (own_collector || guarded != getpid()) {
        collector = own_collector;
        token = own_token;
    }
    guarded = getpid();
    stand_in_for_default();
}
