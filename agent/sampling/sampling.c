#include "agent/sampling/sampling.h"

#include <pthread.h>
#include <signal.h>
#include <string.h>

#include "agent/core/quiet.h"
#include "agent/core/self.h"
#include "agent/sampling/capture.h"
#include "agent/sampling/source.h"
#include "agent/site/settings.h"
#include "support/perf_event.h"
#include "support/say.h"
#include "support/text.h"

static const struct source *source;
static int taken_signal;
static pid_t sampled;  /* a child has neither our timers nor a right to PAPI's events */
static pid_t restored; /* the last process that has given the signal back */
static pthread_key_t ending;

int perfd_sampling_signal(void)
{
    int signal = load_acquire(&taken_signal);
    return signal && getpid() == sampled ? signal : 0;
}

bool sampling_hides(int number)
{
    return number && number == load_acquire(&taken_signal) && !quiet_now() &&
           load_relaxed(&restored) != getpid();
}

/* A child of vfork shares our variables but not our handlers, so it changes only `restored`. */
void perfd_sampling_yield(int number)
{
    if (!sampling_hides(number))
        return;
    QUIET;
    if (getpid() == sampled && __atomic_exchange_n(&taken_signal, 0, __ATOMIC_SEQ_CST)) {
        source->stop_all();
        capture_note("sampling ended when the program took its signal");
    }
    /* Ignoring it drops those that are on their way. */
    if (__atomic_exchange_n(&restored, getpid(), __ATOMIC_RELAXED) != getpid()) {
        sigaction(number, &(struct sigaction){.sa_handler = SIG_IGN}, NULL);
        sigaction(number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    }
}

static void leave_thread(void *unused)
{
    (void)unused;
    QUIET;
    if (perfd_sampling_signal())
        source->stop_thread();
}

void perfd_sampling_enter_thread(void)
{
    /* Only perfd's own threads have it blocked. */
    sigset_t blocked;
    int signal = perfd_sampling_signal();
    if (!signal || pthread_sigmask(SIG_BLOCK, NULL, &blocked) || sigismember(&blocked, signal))
        return;
    QUIET;
    struct error why;
    capture_enter_thread();
    if (source->start_thread(&why) < 0)
        capture_note(why.text);
    else if (!__atomic_load_n(&taken_signal, __ATOMIC_SEQ_CST)) /* it was yielded meanwhile */
        source->stop_all();
    else
        pthread_setspecific(ending, &ending);
}

static bool start_source(const struct source *chosen, struct error *why)
{
    if (!chosen || pthread_key_create(&ending, leave_thread) != 0)
        return false;
    capture_enter_thread();
    if (chosen->start_thread(why) < 0) {
        sigaction(chosen->signal, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
        return false;
    }
    source = chosen;
    sampled = getpid();
    store_release(&taken_signal, chosen->signal);
    return true;
}

/* The collector can sample the kernel's generic events where PAPI cannot. It alone can those that
 * happen inside the kernel. */
static bool start_overflow(const struct sample_event *event, bool is_forked, struct error *problem)
{
    const struct perf_event *generic = perf_event_find(event->name);
    struct error why = {"PAPI's events do not pass on to a child of fork"};
    if (!is_forked && !(generic && generic->is_in_kernel) &&
        start_source(source_overflow(event, &why), &why))
        return true;
    if (!generic)
        error_set(problem, "%s: %s", event->name, why.text);
    return false;
}

static void read_choice(int *hz, struct sample_event *event, struct error *problem)
{
    const char *rate = text_from_environment("PERFD_SAMPLE");
    const char *on = text_from_environment("PERFD_SAMPLE_ON");
    if (!rate && !on && !sample_read_rate(getenv(SAMPLE_SITE_VARIABLE), hz))
        sample_read_rate(site_settings.sample, hz);
    if (rate && !sample_read_rate(rate, hz))
        error_set(problem, "PERFD_SAMPLE is \"%s\", but takes " SAMPLE_RATES, rate);
    else if (on && sample_read_event(on, event, problem) < 0)
        error_set(problem, "PERFD_SAMPLE_ON is \"%s\", but %s", on, problem->text);
    else if (on && *hz > 0 && !strchr(on, '@') && strcasestr(on, "CLOCK"))
        event->period = (uint32_t)sample_period_ns((unsigned)*hz);
}

Wire__Sampling *sampling_start(bool is_forked)
{
    static Wire__Sampling asked;
    static struct sample_event event;
    static struct error problem;
    asked = (Wire__Sampling)WIRE__SAMPLING__INIT;
    problem.text[0] = '\0';
    int hz = SAMPLE_AUTO;
    read_choice(&hz, &event, &problem);
    if (hz == 0)
        return NULL;
    if (event.name[0] && !problem.text[0])
        asked.by_signals = start_overflow(&event, is_forked, &problem);
    else if (hz > 0 && !is_forked && text_from_environment(SAMPLE_TIMER_VARIABLE))
        asked.by_signals =
            start_source(source_timer(sample_period_ns((unsigned)hz), &problem), &problem);
    if (problem.text[0] && self.is_first_on_node)
        say("perfd", "running without samples: %s", problem.text);
    asked.hz = hz == SAMPLE_AUTO ? 0 : (uint32_t)hz;
    asked.event = event.name;
    asked.period = event.period;
    asked.problem = problem.text;
    return &asked;
}
