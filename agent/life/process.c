#include "agent/life/process.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>

#include "agent/core/flusher.h"
#include "agent/core/names.h"
#include "agent/core/object.h"
#include "agent/core/quiet.h"
#include "agent/core/self.h"
#include "agent/core/threads.h"
#include "agent/core/throttle.h"
#include "agent/core/unwind.h"
#include "agent/counters/counters.h"
#include "agent/life/cost.h"
#include "agent/life/identity.h"
#include "agent/life/uplink.h"
#include "agent/sampling/sampling.h"
#include "agent/select/select.h"
#include "agent/site/settings.h"
#include "agent/site/site.h"
#include "agent/trace/trace.h"
#include "agent/trace/tracing.h"
#include "support/proc.h"
#include "support/say.h"

#define FLUSH_WAIT_MS 100
#define LOCK_WAIT_S 2

static enum {
    DORMANT,
    RECORDING,
    GONE
} state;
static struct identity identity;
static bool complained, is_forked, serves_probes, main_thread_gone;
static pthread_key_t leaving; /* set in the main thread */
static bool leaving_is_known;

/* Guards the state, the identity and the uplink. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

void process_complain(const char *text)
{
    if (!complained && launch_read().first_on_node)
        say("perfd", "%s", text);
    complained = true;
}

void process_miss_mpi(const char *why)
{
    struct error complaint;
    error_set(&complaint, "no MPI calls are recorded: %s", why);
    process_complain(complaint.text);
    if (state == RECORDING)
        store_relaxed(&tables.header->losses[LOSS_UNSEEN_MPI], 1);
}

static void complain_unrecorded(struct error *error)
{
    error_set(error, "%s; running without a profile", error->text);
    process_complain(error->text);
}

/* Notes when the process began, and returns whether perfd-wrap became this process. */
static bool note_start(void)
{
    struct wrapped wrapped;
    bool is_wrapped = wrapped_import(&wrapped) && wrapped.pid == getpid() &&
                      wrapped.token == proc_token(getpid());
    self.start = is_wrapped ? wrapped.start : clock_stamp(true);
    return is_wrapped;
}

static int start_recording(struct error *error)
{
    if (!self.start.ticks) { /* another library's constructor starts MPI before ours has run */
        note_start();
        identity_set_command(&identity, (char *[]){program_invocation_name, NULL});
    }
    if (tables_create(error) < 0)
        return -1;
    if (!tables.use_counter)
        self.start.ticks = self.start.monotonic_ns;
    tables.header->costs = cost_measure();
    struct wrapped wrapped;
    if (!wrapped_import(&wrapped) && !is_forked)
        settings_load();
    if (identity_read(&identity, self.start, is_forked, error) < 0)
        return -1;
    self.is_first_in_job = identity.launch.rank == 0;
    self.is_first_on_node = identity.launch.first_on_node;
    identity.hello.sampling = sampling_start(is_forked);
    identity.hello.wants_summary =
        self_switch("PERFD_SUMMARY_COUNTERS", !site_settings.without_summary);
    if (uplink_init(&identity.hello, error) < 0)
        return -1;
    if (tracing_start(&identity.hello, error) < 0 && identity.launch.first_on_node)
        say("perfd", "%s", error->text);
    return threads_start(identity.program, self.start.ticks, error);
}

/* ThreadSanitizer ends a child of fork that starts a thread. */
static bool may_have_threads(void)
{
    return !main_thread_gone && !(is_forked && quiet_is_sanitized());
}

/* What perfd-wrap would have said. */
static void announce(void)
{
    if (site_settings.problem.text[0] && identity.launch.first_on_node)
        say("perfd", "%s", site_settings.problem.text);
    if (!self_switch("PERFD_QUIET", false))
        identity_announce(&identity);
}

bool process_join(void)
{
    QUIET;
    struct error error;
    pthread_mutex_lock(&lock);
    if (state == DORMANT && !site_wants_profile())
        state = GONE;
    if (state == DORMANT) {
        self.owner = getpid();
        state = start_recording(&error) < 0 ? GONE : RECORDING;
        if (state == GONE)
            complain_unrecorded(&error);
        else if (!identity.wrapped.pid && !is_forked)
            announce();
        if (state == RECORDING)
            counters_join(identity.hello.interval_ms / 1000.0, may_have_threads());
    }
    bool recording = state == RECORDING;
    pthread_mutex_unlock(&lock);
    return recording;
}

static void flush(bool due)
{
    if (pthread_mutex_trylock(&lock) != 0)
        return;
    static __thread bool is_isolated __attribute__((tls_model("initial-exec")));
    if (!is_isolated)
        uplink_isolate();
    is_isolated = true;
    if (state == RECORDING)
        uplink_flush(due, clock_ms() + FLUSH_WAIT_MS);
    pthread_mutex_unlock(&lock);
}

/* With the lock held. Recording goes on after a failure, since a later try may work. */
static void introduce(void)
{
    struct error error;
    if (uplink_introduce(&error) < 0)
        complain_unrecorded(&error);
}

/* With the lock held. */
static void start_flusher(void)
{
    if (may_have_threads())
        flusher_start((struct flusher_work){flush, throttle_advance_beat, throttle_forbid},
                      identity.hello.interval_ms / 1000.0);
}

bool process_wants_probes(bool may_join, bool may_join_forked)
{
    /* The loader can call an instrumented malloc before the C library has its environment. */
    if (state == GONE || !environ)
        return false;
    return load_acquire(&serves_probes) ||
           (is_forked && state == DORMANT ? may_join_forked : may_join);
}

/* Without perfd-wrap, the order of libraries is the linker's. */
static void check_link_order(void)
{
    struct object first, own;
    if (object_find((uintptr_t)dlsym(RTLD_DEFAULT, "PMPI_Init"), &first) &&
        object_find((uintptr_t)&identity, &own) && first.base != own.base)
        process_miss_mpi("MPI comes ahead of libperfd in this program; link -lperfd first, or run "
                         "it under perfd-wrap");
}

bool process_serve_probes(void)
{
    if (load_acquire(&serves_probes))
        return true;
    QUIET;
    if (!process_join())
        return false;
    if (!identity.wrapped.pid && !is_forked)
        check_link_order();
    pthread_mutex_lock(&lock);
    if (!serves_probes && state == RECORDING) {
        if (!identity.hello.mpi_library[0]) {
            identity_stand_alone(&identity);
            introduce();
        }
        throttle_allow(!trace_is_wanted && self_switch("PERFD_THROTTLE", true));
        start_flusher();
        store_release(&serves_probes, true);
    }
    pthread_mutex_unlock(&lock);
    return serves_probes;
}

void process_enter_world(int rank, int size, const char *library)
{
    QUIET;
    pthread_mutex_lock(&lock);
    if (!identity.hello.mpi_library[0]) {
        identity_set_world(&identity, rank, size, library);
        introduce();
        if (size == 1 && identity.launch.size > 1 && identity.launch.rank == 0)
            say("perfd",
                "%u tasks were launched, but each is an MPI world of its own; "
                "the launcher may not suit this MPI library (see: srun --mpi=list)",
                identity.launch.size);
    }
    start_flusher();
    pthread_mutex_unlock(&lock);
}

void process_leave_world(void)
{
    KEEP_ERRNO;
    if (!load_acquire(&serves_probes))
        flusher_stop();
}

/* A signal handler that calls exit may have interrupted the lock's holder. */
static bool lock_for_last_words(void)
{
    if (state != RECORDING || !self_is_owner())
        return false;
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += LOCK_WAIT_S;
    return pthread_mutex_timedlock(&lock, &deadline) == 0;
}

static void request_and_unlock(Wire__Request *request)
{
    struct error error;
    enum uplink_result result = uplink_request(request, &error);
    /* The collector picks the one rank that hears of its problem. */
    if (result == UPLINK_PROBLEM)
        say("perfd", "%s", error.text);
    else if (result == UPLINK_FAILED)
        process_complain(error.text);
    pthread_mutex_unlock(&lock);
}

void process_checkpoint(void)
{
    KEEP_ERRNO;
    OWN_CALLS;
    if (!lock_for_last_words())
        return;
    counters_refresh(false);
    Wire__Sync sync = WIRE__SYNC__INIT;
    sync.store = identity.store;
    Wire__Request request = WIRE__REQUEST__INIT;
    request.body_case = WIRE__REQUEST__BODY_SYNC;
    request.sync = &sync;
    request_and_unlock(&request);
}

static void say_goodbye(int status, void *unused)
{
    (void)status, (void)unused;
    if (!lock_for_last_words())
        return;
    state = GONE;
    counters_refresh(true);
    /* The launcher may kill us while we wait, so the program's output goes first. This does what
     * exit is about to do: it flushes all streams, without their locks, and leaves them open. */
    fcloseall();
    OWN_CALLS;
    if (thread_probed)
        unwind_report_open(thread_probed);
    if ((serves_probes || identity.hello.mpi_library[0]) && !is_forked && identity.hello.rank == 0)
        select_tell_unmatched();
    quiet_for_good();

    struct stamp end = clock_stamp(tables.use_counter);
    tracing_end(end.ticks);
    tables.header->end.monotonic_ns = end.monotonic_ns;
    tables.header->end.wall_ns = end.wall_ns;
    store_release(&tables.header->end.ticks, end.ticks);

    Wire__Goodbye goodbye = WIRE__GOODBYE__INIT;
    Wire__Request request = WIRE__REQUEST__INIT;
    request.body_case = WIRE__REQUEST__BODY_GOODBYE;
    request.goodbye = &goodbye;
    request_and_unlock(&request);
}

static void become_dormant_child(void)
{
    KEEP_ERRNO;
    perfd_thread_traced = NULL;
    OWN_CALLS;
    lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    self.start = clock_stamp(true);
    is_forked = true;
    serves_probes = main_thread_gone = false;
    if (state == RECORDING) {
        flusher_forget();
        uplink_forget();
        threads_forget();
        watch_forget();
        tracing_forget();
        throttle_forbid();
        names_forget_functions();
        object_forget_all();
        region_forget_all();
        tables_forget();
        state = DORMANT;
    }
    counters_forget();
    if (leaving_is_known)
        pthread_setspecific(leaving, &self.start);
}

/* A process ends with its last thread, which must not be ours. */
static void main_thread_left(void *unused)
{
    (void)unused;
    pthread_mutex_lock(&lock);
    main_thread_gone = true;
    pthread_mutex_unlock(&lock);
    flusher_stop();
    counters_lose_thread();
}

__attribute__((constructor)) static void load(int argc, char **argv)
{
    (void)argc;
    KEEP_ERRNO;
    OWN_CALLS;
    identity_set_command(&identity, argv);
    pthread_atfork(NULL, NULL, become_dormant_child);
    /* Registered before the C library's own handler that runs destructors, this comes after
     * them, and so after an MPI_Finalize in any of them. */
    on_exit(say_goodbye, NULL);
    if ((leaving_is_known = pthread_key_create(&leaving, main_thread_left) == 0))
        pthread_setspecific(leaving, &self.start);

    if (state == DORMANT && note_start() && process_join())
        introduce();
    else if (state == DORMANT && site_wants_profile())
        counters_anticipate();
}
