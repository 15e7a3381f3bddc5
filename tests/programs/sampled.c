/* Serial programs whose CPU time lies in known functions. Built with -O2: no frame pointers. */
#include <dlfcn.h>
#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include "busy.h"
#include "serial.h"

#define PAGE 4096

static volatile int sink;

OWN_FUNCTION static void heavy(double seconds)
{
    BUSY(seconds); /* the heavy line */
}

OWN_FUNCTION static void light(double seconds)
{
    BUSY(seconds); /* the light line */
}

/* Its frame is found through an expression, since the stack is aligned afresh. */
OWN_FUNCTION static void aligned_caller(double seconds)
{
    _Alignas(64) volatile char room[64];
    volatile char *more = __builtin_alloca(sink + 16);
    room[0] = more[0] = 1;
    heavy(seconds);
    sink = room[0] - more[0];
}

OWN_FUNCTION static void plain_caller(double seconds)
{
    light(seconds);
    sink = 0;
}

OWN_FUNCTION static void shares(void)
{
    aligned_caller(0.7);
    plain_caller(0.3);
    sleep_ms(200);
    sink = 0;
}

// NOLINTNEXTLINE(misc-no-recursion)
OWN_FUNCTION static void recurse(int depth)
{
    if (depth > 0)
        recurse(depth - 1);
    else
        heavy(0.2);
    sink = 0;
}

OWN_FUNCTION static void large_frame(void)
{
    volatile unsigned char room[100000];
    room[0] = 0;
    light(0.2);
    sink = room[0];
}

static void on_signal(int number)
{
    heavy(0.2);
    sink = number;
}

OWN_FUNCTION static void odd_stacks(void)
{
    recurse(50);
    large_frame();
    signal(SIGUSR1, on_signal);
    raise(SIGUSR1);
    sink = 0;
}

static void *inner_thread(void *unused)
{
    light(0.4);
    return unused;
}

static void *outer_thread(void *unused)
{
    pthread_t inner;
    CHECK(pthread_create(&inner, NULL, inner_thread, NULL) == 0);
    heavy(0.4);
    pthread_join(inner, NULL);
    return unused;
}

static void threads(void)
{
    pthread_t outer;
    CHECK(pthread_create(&outer, NULL, outer_thread, NULL) == 0);
    pthread_join(outer, NULL);
}

static void *brief_thread(void *unused)
{
    light(0.001);
    return unused;
}

static void brief_threads(void)
{
    heavy(0.1);
    for (int i = 0; i < 900; i++) {
        pthread_t brief;
        CHECK(pthread_create(&brief, NULL, brief_thread, NULL) == 0);
        pthread_join(brief, NULL);
    }
}

static void *idle_thread(void *unused)
{
    pause();
    return unused;
}

static void *endless_thread(void *unused)
{
    light(1000);
    return unused;
}

/* At the pace at which the collector takes on threads, the pool would last 17 s. */
static void idle_pool(void)
{
    pthread_t thread;
    pthread_attr_t small;
    pthread_attr_init(&small);
    pthread_attr_setstacksize(&small, 1 << 17);
    for (int i = 0; i < 4000; i++)
        CHECK(pthread_create(&thread, &small, idle_thread, NULL) == 0);
    CHECK(pthread_create(&thread, NULL, endless_thread, NULL) == 0);
    pause_at("end");
}

static void *run_plugin(const char *path, const char *name)
{
    void *library = dlopen(path, RTLD_NOW);
    CHECK(library);
    void (*work)(void) = (void (*)(void))dlsym(library, name);
    work();
    CHECK(unlink(path) == 0 && dlclose(library) == 0);
    return (void *)work;
}

static void plugins(void)
{
    void *first = run_plugin("./first.so", "first_work");
    CHECK(run_plugin("./second.so", "second_work") == first);
}

static void halves(void)
{
    heavy(0.3);
    pause_at("half");
    light(0.3);
    pause_at("end");
}

OWN_FUNCTION static void touch(char *memory, size_t pages)
{
    for (size_t i = 0; i < pages; i++)
        ((volatile char *)memory)[i * PAGE] = 1;
}

/* With time between the faults, so that no collector falls behind. */
static void *fault_pages(void *unused)
{
    const size_t pages = 5000, at_once = 100;
    char *memory =
        mmap(NULL, pages * PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(memory != MAP_FAILED);
    madvise(memory, pages * PAGE, MADV_NOHUGEPAGE);
    for (size_t done = 0; done < pages; done += at_once) {
        touch(memory + done * PAGE, at_once);
        heavy(0.002);
    }
    return unused;
}

static void faults(void)
{
    pthread_t other;
    CHECK(pthread_create(&other, NULL, fault_pages, NULL) == 0);
    pthread_join(other, NULL);
    fault_pages(NULL);
}

static void *wait_in_calls(void *pipe_ends)
{
    char byte;
    CHECK(poll(&(struct pollfd){*(int *)pipe_ends, POLLIN, 0}, 1, -1) == 1);
    CHECK(read(*(int *)pipe_ends, &byte, 1) == 1);
    return NULL;
}

/* Works between calls that a signal would end, and in them: poll has much to look through. */
static void waits(void)
{
    static struct pollfd many[500];
    int ends[2];
    char byte;
    pthread_t waiter;
    sigset_t all, none;
    sigfillset(&all);
    sigemptyset(&none);
    CHECK(pipe(ends) == 0 && pthread_create(&waiter, NULL, wait_in_calls, ends) == 0);
    for (int i = 0; i < COUNT_OF(many); i++)
        many[i] = (struct pollfd){ends[0], POLLIN, 0};
    for (int i = 0; i < 200; i++) {
        heavy(0.001);
        CHECK(poll(many, COUNT_OF(many), 1) == 0);
        CHECK(nanosleep(&(struct timespec){0, 100000}, NULL) == 0);
        CHECK(sigprocmask(SIG_BLOCK, &all, NULL) == 0);
        light(0.001);
        CHECK(sigtimedwait(&all, NULL, &(struct timespec){0}) < 0 && errno == EAGAIN);
        CHECK(ppoll(NULL, 0, &(struct timespec){0, 100000}, &none) == 0);
        CHECK(sigprocmask(SIG_UNBLOCK, &all, NULL) == 0);
    }
    CHECK(write(ends[1], "ab", 2) == 2);
    pthread_join(waiter, NULL);
    CHECK(read(ends[0], &byte, 1) == 1);
}

static void count_signal(int number)
{
    (void)number;
    sink++;
}

/* It finds every signal at its default, takes them all, and must then get none. */
static void takes_signals(void)
{
    heavy(0.2);
    pid_t child = fork();
    for (int number = 1; number <= SIGRTMAX; number++) {
        struct sigaction seen = {0}, own = {.sa_handler = count_signal};
        if (number != SIGCHLD && sigaction(number, NULL, &seen) == 0 &&
            seen.sa_handler != SIG_IGN) {
            CHECK(seen.sa_handler == SIG_DFL);
            sigaction(number, &own, &seen);
            CHECK(seen.sa_handler == SIG_DFL);
        }
    }
    light(0.2);
    CHECK(sink == 0);
    int status = 0;
    if (child == 0)
        _exit(0);
    CHECK(waitpid(child, &status, 0) == child && status == 0);
}

static void kernel_time(void)
{
    static char buffer[1 << 20];
    FILE *zeros = fopen("/dev/zero", "r");
    for (double end = cpu_s() + 0.4; cpu_s() < end;)
        CHECK(read(fileno(zeros), buffer, sizeof buffer) > 0);
    fclose(zeros);
    heavy(0.2);
}

/* The test lets it go on once the collector samples it, however slow the machine is. */
__attribute__((constructor)) static void wait_if_asked(void)
{
    if (getenv("WAIT_FOR_SAMPLER"))
        pause_at("start");
}

SERIAL_SCENARIOS(SCENARIO(shares), SCENARIO(odd_stacks), SCENARIO(threads), SCENARIO(plugins),
                 SCENARIO(halves), SCENARIO(faults), SCENARIO(waits), SCENARIO(takes_signals),
                 SCENARIO(kernel_time), SCENARIO(brief_threads), SCENARIO(idle_pool))
