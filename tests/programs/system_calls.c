/* Calls of the group system, and all the ways of leaving one. */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <ucontext.h>

#include "serial.h"

static sigjmp_buf place;

static void yield(int unused)
{
    (void)unused;
    CHECK(sched_yield() == 0);
}

/* So deep that the stack pointer alone would not show what has been left. */
static void yield_deep_down(void)
{
    volatile char room[16384];
    room[0] = 0;
    yield(room[0]);
}

static void calls(void)
{
    for (int i = 0; i < 10; i++) {
        void *pages = mmap(NULL, 8192, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        CHECK(pages != MAP_FAILED && mprotect(pages, 4096, PROT_NONE) == 0);
        CHECK(munmap(pages, 8192) == 0);
    }
    CHECK(mmap(NULL, 8192, PROT_READ, MAP_PRIVATE, -1, 0) == MAP_FAILED && errno == EBADF);
    sleep_ms(30);
    CHECK(poll(NULL, 0, 0) == 0);
    CHECK(sigaction(SIGUSR1, &(struct sigaction){.sa_handler = yield}, NULL) == 0);
    CHECK(raise(SIGUSR1) == 0 && kill(getpid(), 0) == 0);
    CHECK(execv("/nowhere", (char *[]){"x", NULL}) < 0 && errno == ENOENT);
    yield(0);
}

static void await(pid_t child, int expected)
{
    int status;
    CHECK(waitpid(child, &status, 0) == child && WEXITSTATUS(status) == expected);
}

static void children(void)
{
    char *words[] = {"sh", "-c", "exit 3", NULL};
    for (int round = 0; round < 3; round++) {
        pid_t child = round == 1 ? fork() : vfork(); /* NOLINT: it is what is tested */
        if (child == 0) {
            yield(0);
            execv("/bin/sh", words);
            _exit(1);
        }
        await(child, 3);
        yield(0);
    }
    pid_t child;
    CHECK(posix_spawn(&child, "/bin/sh", NULL, NULL, words, environ) == 0);
    await(child, 3);
    CHECK(WEXITSTATUS(system("exit 4")) == 4); /* NOLINT: likewise */
}

static void jump(int unused)
{
    (void)unused;
    siglongjmp(place, 1);
}

static void jumps(void)
{
    signal(SIGUSR1, jump);
    for (volatile int round = 0; round < 5; round++) {
        if (!sigsetjmp(place, 1))
            raise(SIGUSR1);
        yield_deep_down();
    }
}

static void clean_up(void *unused)
{
    (void)unused;
    yield_deep_down();
}

static void *wait_for_cancel(void *unused)
{
    pthread_cleanup_push(clean_up, NULL);
    pause();
    pthread_cleanup_pop(0);
    return unused;
}

static void cancels(void)
{
    for (int round = 0; round < 5; round++) {
        pthread_t thread;
        void *value;
        CHECK(pthread_create(&thread, NULL, wait_for_cancel, NULL) == 0);
        CHECK(pthread_cancel(thread) == 0 && pthread_join(thread, &value) == 0);
        CHECK(value == PTHREAD_CANCELED);
    }
}

static volatile long handled;

static void handle(int unused)
{
    handled++;
    (void)unused;
    alarm(0);
}

/* Signals arrive at any instruction of the wrappers. Prints how many calls were made. */
static void storm(void)
{
    timer_t timer;
    struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGUSR1};
    signal(SIGUSR1, handle);
    CHECK(timer_create(CLOCK_MONOTONIC, &event, &timer) == 0);
    CHECK(timer_settime(timer, 0, &(struct itimerspec){{0, 50000}, {0, 50000}}, NULL) == 0);
    long calls = 0;
    for (; handled < 2000; calls++)
        CHECK(sbrk(0) != (void *)-1);
    CHECK(timer_delete(timer) == 0);
    printf("%ld %ld\n", calls, handled);
}

static ucontext_t fibers[2];

static void switch_back(int unused)
{
    (void)unused;
    swapcontext(&fibers[1], &fibers[0]); /* NOLINT(bugprone-signal-handler): raise has sent it */
}

static void run_fiber(void)
{
    raise(SIGUSR1);
    yield(0);
}

/* A call stays open on a stack of its own while others are made. */
static void fiber(void)
{
    static char stack[1 << 16];
    signal(SIGUSR1, switch_back);
    getcontext(&fibers[1]);
    fibers[1].uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
    fibers[1].uc_link = &fibers[0];
    makecontext(&fibers[1], run_fiber, 0);
    for (int turn = 0; turn < 2; turn++) {
        CHECK(swapcontext(&fibers[0], &fibers[1]) == 0);
        yield(0);
    }
}

/* One long call among so many short ones that their site is throttled. */
static void long_call(void)
{
    for (int i = 0; i < 200000; i++)
        CHECK(poll(NULL, 0, i == 150000 ? 200 : 0) == 0);
}

static void never_returns(void)
{
    yield(0);
    kill(getpid(), SIGKILL);
}

SERIAL_SCENARIOS(SCENARIO(calls), SCENARIO(children), SCENARIO(jumps), SCENARIO(cancels),
                 SCENARIO(storm), SCENARIO(fiber), SCENARIO(long_call), SCENARIO(never_returns))
