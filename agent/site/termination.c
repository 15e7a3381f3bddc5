#include "agent/site/termination.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <signal.h>

#include "agent/site/site.h"
#include "client-lib/client.h"
#include "client-lib/socket.h"
#include "proto/clock.h"
#include "support/cleanup.h"

#define ALIVE_WAIT_MS 1000
#define DONE_WAIT_MS 5000

typedef int action_setter(int number, const struct sigaction *action, struct sigaction *old);
typedef sighandler_t handler_setter(int number, sighandler_t handler);
typedef void ender(int status);

static pid_t guarded; /* 0 until then; a child of fork is not guarded */
static const struct endpoint *collector;
static uint64_t token;
static pid_t dying;

/* What the program would see without us: the default, with its own flags and mask. */
static struct sigaction apparent;

static void *next_symbol(void **cache, const char *name)
{
    if (!load_relaxed(cache))
        store_relaxed(cache, dlsym(RTLD_NEXT, name));
    return load_relaxed(cache);
}

#define NEXT(type, name) ((type *)next_symbol(&next_##name, #name))
static void *next_sigaction, *next_signal, *next___sysv_signal, *next_sigset, *next__exit;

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
    if (__atomic_exchange_n(&dying, guarded, __ATOMIC_ACQ_REL) == guarded)
        termination_yield();
    if (collector)
        have_published();
    site_leave();
}

static void on_sigterm(int number)
{
    if (guarded == getpid())
        prepare_to_die();
    /* Not by returning: the mask that comes back may block it, as after sigsuspend. */
    sigset_t term;
    sigemptyset(&term);
    sigaddset(&term, number);
    NEXT(action_setter, sigaction)(number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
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
    if (guarded != getpid() || NEXT(action_setter, sigaction)(SIGTERM, NULL, &now) < 0 ||
        now.sa_handler != SIG_DFL)
        return;
    NEXT(action_setter, sigaction)(SIGTERM, &ours, &apparent);
    if (apparent.sa_handler != SIG_DFL) /* another thread was quicker */
        NEXT(action_setter, sigaction)(SIGTERM, &apparent, NULL);
}

EXPORT int sigaction(int number, const struct sigaction *action, struct sigaction *old)
{
    int result = NEXT(action_setter, sigaction)(number, action, old);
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
    return after_setting(number, NEXT(handler_setter, signal)(number, handler));
}

/* What signal() is in a program that is compiled as strict ISO C. */
EXPORT sighandler_t __sysv_signal(int number, sighandler_t handler)
{
    return after_setting(number, NEXT(handler_setter, __sysv_signal)(number, handler));
}

EXPORT sighandler_t sigset(int number, sighandler_t handler)
{
    return after_setting(number, NEXT(handler_setter, sigset)(number, handler));
}

/* This is how dash ends, and how a program's own handler of SIGTERM often does. */
EXPORT void _exit(int status)
{
    if (guarded == getpid()) {
        sigset_t all;
        sigfillset(&all);
        pthread_sigmask(SIG_SETMASK, &all, NULL);
        prepare_to_die();
    }
    NEXT(ender, _exit)(status);
    __builtin_unreachable();
}

EXPORT void _Exit(int status)
{
    _exit(status);
}

/* The wrappers may be called from signal handlers, and dlsym may not. */
__attribute__((constructor)) static void find_next_symbols(void)
{
    KEEP_ERRNO;
    next_symbol(&next_sigaction, "sigaction");
    next_symbol(&next_signal, "signal");
    next_symbol(&next___sysv_signal, "__sysv_signal");
    next_symbol(&next_sigset, "sigset");
    next_symbol(&next__exit, "_exit");
}

/* If the program's calls do not come through us, it would see our handler. */
static bool is_interposed(void)
{
    Dl_info theirs, ours;
    return dladdr(dlsym(RTLD_DEFAULT, "sigaction"), &theirs) && dladdr(&guarded, &ours) &&
           theirs.dli_fbase == ours.dli_fbase;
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
