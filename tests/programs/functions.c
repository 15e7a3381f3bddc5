/* For -finstrument-functions: recursion, jumps, signals and tiny functions, without MPI. */
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/time.h>
#include <sys/wait.h>

#include "serial.h"

#define APART __attribute__((noinline))

static volatile long sink;

APART static void leaf(void)
{ /* the leaf's line */
    sink++;
}

APART static void nap(long ms)
{
    nanosleep(&(struct timespec){0, ms * 1000000}, NULL);
}

APART static void brief(void)
{
    nap(10);
}

APART static void lengthy(void)
{
    nap(30);
    nap(30);
}

static inline __attribute__((always_inline)) void inlined(void)
{
    leaf();
}

static void two_callers(void)
{
    brief();
    lengthy();
    inlined();
    inlined();
}

APART static int fibonacci(int n)
{
    return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

static void pong(int depth);

/* Sleeps by itself, so that the time is its own. */
APART static void ping(int depth)
{
    usleep(2000);
    if (depth > 0)
        pong(depth - 1);
    leaf();
}

APART static void pong(int depth)
{
    usleep(10000);
    ping(depth - 1);
}

static void recursion(void)
{
    CHECK(fibonacci(15) == 610);
    ping(8);
}

APART static void descend(int depth)
{
    if (depth > 1)
        descend(depth - 1);
    sink++;
}

static void *descend_far(void *unused)
{
    descend(100000);
    return unused;
}

static void deep_recursion(void)
{
    pthread_t thread;
    pthread_attr_t large;
    pthread_attr_init(&large);
    pthread_attr_setstacksize(&large, 64 << 20);
    CHECK(pthread_create(&thread, &large, descend_far, NULL) == 0);
    pthread_join(thread, NULL);
}

static sigjmp_buf landing;

APART static void jump(void)
{
    siglongjmp(landing, 1);
}

APART static void doomed(void)
{
    jump();
    sink++;
}

/* Its stack pointer is below those of the frames that the jump has left. */
APART static void roomy(void)
{
    volatile char room[4096];
    room[0] = 1;
    sink += room[0];
}

static void jumps(void)
{
    static void (*volatile const turns[])(void) = {doomed, doomed, roomy, doomed, leaf, doomed};
    for (volatile int i = 0; i < 10 * COUNT_OF(turns); i++) {
        if (!sigsetjmp(landing, 0))
            turns[i % COUNT_OF(turns)]();
    }
}

static volatile sig_atomic_t signals;

APART static void in_handler(void)
{
    signals++;
}

static void handler(int number)
{
    (void)number;
    in_handler();
}

static void jumping_handler(int number)
{
    siglongjmp(landing, number);
}

__attribute__((no_instrument_function)) static void alarm_every(long us, void (*action)(int))
{
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = action, .sa_flags = SA_ONSTACK}, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, us}, {0, us}}, NULL);
}

static void signalled(void)
{
    alarm_every(100, handler);
    while (signals < 1000)
        leaf();
    alarm_every(0, SIG_IGN);
    printf("%d %ld\n", signals, sink);
}

/* That stack lies above the frames that the handler interrupts. */
static void signalled_on_own_stack(void)
{
    char room[1 << 16];
    CHECK(sigaltstack(&(stack_t){.ss_sp = room, .ss_size = sizeof room}, NULL) == 0);
    signalled();
}

static void handler_jumps(void)
{
    if (sigsetjmp(landing, 1))
        signals++;
    else
        alarm_every(200, jumping_handler);
    while (signals < 500)
        leaf();
    alarm_every(0, SIG_IGN);
    lengthy();
}

APART static void calls_leaf(void)
{
    leaf();
}

APART static void seldom_slow(int i)
{
    if (i == 400000)
        usleep(300000);
    if (i % 1000 == 0)
        leaf();
}

static void tiny(void)
{
    for (int i = 0; i < 1000000; i++) {
        leaf();
        calls_leaf();
        seldom_slow(i);
    }
    brief();
}

static void *short_life(void *unused)
{
    leaf();
    return unused;
}

static void short_threads(void)
{
    for (int i = 0; i < 10000; i++) {
        pthread_t thread;
        CHECK(pthread_create(&thread, NULL, short_life, NULL) == 0);
        pthread_join(thread, NULL);
    }
}

static void starts_command(void)
{
    pid_t child = fork();
    leaf();
    if (!child)
        execlp("true", "true", NULL);
    int status;
    CHECK(wait(&status) == child && status == 0);
}

static void deletes_itself(void)
{
    CHECK(unlink("app") == 0);
    leaf();
}

SERIAL_SCENARIOS(SCENARIO(two_callers), SCENARIO(recursion), SCENARIO(deep_recursion),
                 SCENARIO(jumps), SCENARIO(signalled), SCENARIO(signalled_on_own_stack),
                 SCENARIO(handler_jumps), SCENARIO(tiny), SCENARIO(short_threads),
                 SCENARIO(starts_command), SCENARIO(deletes_itself))
