/* A GPTL program without MPI. It checks what the calls return; the test checks the files. */
#include <errno.h>
#include <gptl.h>
#include <pthread.h>

#include "serial.h"

#define OK(call) CHECK((call) == 0)
#define FAILS(call) CHECK((call) == -1)

int omp_get_thread_num(void);

static int count_of(const char *name, int thread)
{
    int count = -1;
    OK(GPTLget_count(name, thread, &count));
    return count;
}

static double seconds_of(const char *name)
{
    double seconds = -1;
    OK(GPTLget_wallclock(name, -1, &seconds));
    return seconds;
}

static void call(const char *name, int times)
{
    for (int i = 0; i < times; i++) {
        OK(GPTLstart(name));
        OK(GPTLstop(name));
    }
}

static void call_in(const char *parent, const char *name, int times)
{
    OK(GPTLstart(parent));
    call(name, times);
    OK(GPTLstop(parent));
}

static void recurse(int depth)
{
    static int handle;
    OK(GPTLstart_handle("walk", &handle));
    if (depth > 1)
        recurse(depth - 1);
    OK(GPTLstop("walk"));
}

static void tree(void)
{
    const char *method = getenv("METHOD");
    if (method)
        OK(GPTLsetoption(GPTLprint_method, atoi(method)));
    OK(GPTLinitialize());
    OK(GPTLstart("total"));
    call_in("a", "leaf", 2);
    call_in("b", "leaf", 30);
    call_in("c", "leaf", 1);
    recurse(5);
    OK(GPTLstop("total"));
    OK(GPTLpr(7));
}

static void mutual(void)
{
    OK(GPTLsetoption(GPTLprint_method, atoi(getenv("METHOD") ?: "0")));
    OK(GPTLinitialize());
    call_in("a", "b", 9);
    call_in("b", "a", 9);
    OK(GPTLpr(0));
}

static void reused_buffer(void)
{
    char name[32];
    OK(GPTLinitialize());
    for (int i = 0; i < 6; i++) {
        snprintf(name, sizeof name, "step %d", i % 3 / 2);
        call(name, 1);
    }
    call("two\nlines", 1);
    OK(GPTLpr_file("named.txt"));
}

static void queries(void)
{
    int count, is_on;
    double wall, user, system, before, after, latest;
    OK(GPTLsetoption(GPTLcpu, 1));
    OK(GPTLsetutr(GPTLnanotime));
    OK(GPTLinitialize());
    OK(GPTLstamp(&before, &user, &system));
    OK(GPTLstart("nap"));
    OK(GPTLquery("nap", 0, &count, &is_on, &wall, &user, &system, NULL, 0));
    CHECK(count == 0 && is_on == 1 && wall == 0);
    sleep_ms(20);
    OK(GPTLstop("nap"));
    OK(GPTLstamp(&after, &user, &system));
    OK(GPTLquery("nap", -1, &count, &is_on, &wall, &user, &system, NULL, 0));
    OK(GPTLget_wallclock_latest("nap", 0, &latest));
    CHECK(count == 1 && is_on == 0 && wall == latest && wall == seconds_of("nap"));
    CHECK(wall >= 0.0199 && wall <= 1.001 * (after - before) && user + system < wall);

    OK(GPTLstartstop_val("given", 1.5));
    OK(GPTLstartstop_val("given", 0.25));
    CHECK(seconds_of("given") == 1.75 && count_of("given", 0) == 2);

    char name[8] = "-------";
    OK(GPTLget_nregions(0, &count));
    OK(GPTLget_regionname(0, 1, name, 3));
    CHECK(count == 2 && strcmp(name, "giv----") == 0);
    float peak, size, resident;
    OK(GPTLget_memusage(&peak));
    OK(GPTLget_procsiz(&size, &resident));
    CHECK(peak > 0.5F && resident > 0.5F && size > resident);
    OK(GPTLpr(0));
}

static void controls(void)
{
    OK(GPTLsetoption(GPTLdepthlimit, 1));
    OK(GPTLinitialize());
    call_in("shallow", "deep", 3);
    OK(GPTLdisable());
    call("shallow", 10);
    OK(GPTLenable());
    call("other", 2);
    OK(GPTLreset_timer("other"));
    CHECK(count_of("shallow", 0) == 1 && count_of("other", 0) == 0 && seconds_of("other") == 0);
    OK(GPTLstart("shallow"));
    OK(GPTLreset());
    FAILS(GPTLstop("shallow"));
    call("shallow", 4);
    CHECK(count_of("shallow", 0) == 4);

    OK(GPTLfinalize());
    OK(GPTLinitialize());
    call_in("shallow", "deep", 3);
    CHECK(count_of("shallow", 0) == 1 && count_of("deep", 0) == 3 && GPTLnum_errors() == 0);
}

static void overlapping(void)
{
    OK(GPTLinitialize());
    OK(GPTLstart("a"));
    OK(GPTLstart("b"));
    OK(GPTLstop("a"));
    sleep_ms(20);
    OK(GPTLstop("b"));
    call("a", 1);
    CHECK(seconds_of("b") >= 0.0199 && GPTLnum_warn() == 1);
    OK(GPTLstart("open"));
    OK(GPTLpr(0));
    OK(GPTLstop("open"));
}

static void mistakes(void)
{
    char long_name[65] = {0};
    int handle;
    memset(long_name, 'x', 64);
    errno = EDOM;
    FAILS(GPTLstart("early"));
    FAILS(GPTLsetoption(999, 1));
    OK(GPTLinitialize());
    FAILS(GPTLinitialize());
    FAILS(GPTLsetoption(GPTLcpu, 1));
    FAILS(GPTLstop("never"));
    call("once", 1);
    FAILS(GPTLstop("once"));
    OK(GPTLinit_handle("other", &handle));
    FAILS(GPTLstart_handle("once", &handle));
    FAILS(GPTLstart(long_name));
    FAILS(GPTLpr_file("/dev/full"));
    for (int i = 0; i < 11; i++)
        FAILS(GPTLstart(NULL));
    CHECK(GPTLnum_errors() == 20 && errno == EDOM);
    OK(GPTLpr_file("no/such/folder"));
}

static void aborting(void)
{
    OK(GPTLsetoption(GPTLabort_on_error, 1));
    OK(GPTLinitialize());
    GPTLstop("never");
}

/* The threads come in the reverse order of their numbers. */
static void openmp(void)
{
    double most, imbalance;
    OK(GPTLinitialize());
#pragma omp parallel num_threads(3)
    for (int turn = 2; turn >= 0; turn--) {
        for (int i = 0; turn == omp_get_thread_num() && i <= turn; i++)
            OK(GPTLstartstop_val("work", 1));
#pragma omp barrier
    }
    OK(GPTLget_threadwork("work", &most, &imbalance));
    CHECK(count_of("work", 2) == 3 && most == 3 && imbalance == 1);
    OK(GPTLpr(0));
    OK(GPTLpr_summary());
}

static void *call_once(void *name)
{
    call(name, 1);
    return NULL;
}

static void short_threads(void)
{
    OK(GPTLinitialize());
    for (int i = 0; i < 5000; i++) {
        pthread_t thread;
        OK(pthread_create(&thread, NULL, call_once, "brief"));
        OK(pthread_join(thread, NULL));
    }
    CHECK(count_of("brief", 1) == 5000);
}

static void start_timer(const char *name)
{
    OK(GPTLstart(name));
}

static void stop_timer(const char *name)
{
    OK(GPTLstop(name));
}

static void solve(void)
{
    OK(GPTLstart("solve"));
    OK(GPTLstop("solve"));
}

/* For a build whose functions are instrumented too. */
static void among_functions(void)
{
    OK(GPTLinitialize());
    for (int i = 0; i < 3; i++) {
        start_timer("phase");
        solve();
        stop_timer("phase");
    }
    OK(GPTLpr(0));
    OK(GPTLpr_summary());

    int count = 0;
    char name[64];
    OK(GPTLget_nregions(-1, &count));
    CHECK(count == 2);
    for (int i = 0; i < count; i++) {
        OK(GPTLget_regionname(-1, i, name, sizeof name));
        CHECK(count_of(name, -1) == 3);
    }
}

#define LONG_NAME(end) a_name_as_long_as_those_that_the_linker_has_for_methods_of_classes_##end

static void LONG_NAME(one)(void)
{
    __asm__ volatile("");
}

static void LONG_NAME(two)(void)
{
    LONG_NAME(one)();
}

static void long_names(void)
{
    OK(GPTLinitialize());
    LONG_NAME(one)();
    LONG_NAME(two)();
    OK(GPTLpr_summary());
}

static void tiny(void)
{
    __asm__ volatile("");
}

static void throttled(void)
{
    OK(GPTLinitialize());
    for (int i = 0; i < 2000000; i++)
        tiny();
    OK(GPTLpr(0));
}

SERIAL_SCENARIOS(SCENARIO(tree), SCENARIO(mutual), SCENARIO(reused_buffer), SCENARIO(queries),
                 SCENARIO(controls), SCENARIO(overlapping), SCENARIO(mistakes), SCENARIO(aborting),
                 SCENARIO(openmp), SCENARIO(short_threads), SCENARIO(among_functions),
                 SCENARIO(long_names), SCENARIO(throttled))
