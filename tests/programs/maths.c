/* Calls of libm. It prints each result's bits, errno and the floating-point flags. */
#include <complex.h>
#include <errno.h>
#include <fenv.h>
#include <math.h>
#include <signal.h>
#include <time.h>

#include "serial.h"

#if defined(__x86_64__)
/* As a program has it that was linked before 2019. For a negative number its NaN is another. */
double old_log(double x);
__asm__(".symver old_log, log@GLIBC_2.2.5");
double finite_exp(double x);
__asm__(".symver finite_exp, __exp_finite@GLIBC_2.15");
#else
#define old_log log
#define finite_exp exp
#endif

static void show(const void *value, size_t size)
{
    int error = errno, flags = fetestexcept(FE_ALL_EXCEPT);
    while (size > 0)
        printf("%02x", ((const unsigned char *)value)[--size]);
    printf(" %d %d\n", error, flags);
}

#define SHOW(call)                    \
    do {                              \
        errno = 77;                   \
        feclearexcept(FE_ALL_EXCEPT); \
        __auto_type value = call;     \
        show(&value, sizeof value);   \
    } while (0)

static void values(void)
{
    const double xs[] = {0, -0.0, 1, -1, 0.1, 1e-310, 710, -750, 1e300, INFINITY, NAN};
    for (int i = 0; i < COUNT_OF(xs); i++) {
        double x = xs[i];
        int exponent;
        SHOW(sin(x));
        SHOW(cosf((float)x));
        SHOW(exp(x));
        SHOW(finite_exp(x));
        SHOW(log(x));
        SHOW(old_log(x));
        SHOW(pow(x, xs[(i + 3) % COUNT_OF(xs)]));
        SHOW(powf((float)x, 2.5F));
        SHOW(frexp(x, &exponent));
        SHOW(lround(x));
        SHOW(cexp(CMPLX(x, 1)));
        SHOW(csqrtf(CMPLXF((float)x, 1)));
        SHOW(lgamma(x));
        SHOW(signgam);
    }
}

/* Every call is exact, so no flag may be raised, throttled or not. */
static void many(void)
{
    volatile double zero = 0;
    feclearexcept(FE_ALL_EXCEPT);
    errno = 77;
    for (int i = 0; i < 1000000; i++)
        CHECK(sin(zero) == 0);
    CHECK(errno == 77 && !fetestexcept(FE_ALL_EXCEPT));
    char status[4096] = "";
    FILE *file = fopen("/proc/self/status", "r");
    CHECK(file && fread(status, 1, sizeof status - 1, file) && fclose(file) == 0);
    CHECK(strstr(status, "\nThreads:\t1\n"));
}

static volatile long handled;

static void handle(int unused)
{
    (void)unused;
    handled += (long)cos(0); /* NOLINT(bugprone-signal-handler): it has no state */
}

/* Signals arrive at every point of a wrapper, and their handler makes a call too. */
static void storm(void)
{
    timer_t timer;
    struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGUSR1};
    signal(SIGUSR1, handle);
    CHECK(timer_create(CLOCK_MONOTONIC, &event, &timer) == 0);
    CHECK(timer_settime(timer, 0, &(struct itimerspec){{0, 200000}, {0, 200000}}, NULL) == 0);
    long calls = 0;
    for (; handled < 1000; calls++)
        CHECK(sin(0) == 0);
    CHECK(timer_delete(timer) == 0);
    printf("%ld %ld\n", calls, handled);
}

SERIAL_SCENARIOS(SCENARIO(values), SCENARIO(many), SCENARIO(storm))
