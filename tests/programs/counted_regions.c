/* Regions and functions that touch known numbers of pages. The argument picks the scenario. */
#include <errno.h>
#include <fcntl.h>
#include <perfd.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>

#include "pages.h"

#define PLAIN __attribute__((no_instrument_function))
#define FAULTS "perf::PAGE-FAULTS"

PLAIN static void region(const char *name, long pages)
{
    perfd_begin(name);
    if (pages)
        touch(pages);
    perfd_end(name);
}

static void pong(int depth);

static void ping(int depth)
{
    touch(10);
    if (depth > 0)
        pong(depth);
}

static void pong(int depth)
{
    touch(100);
    ping(depth - 1);
}

static void descend(int depth)
{
    touch(7);
    if (depth > 0)
        descend(depth - 1);
}

static jmp_buf landing;

static void jumper(void)
{
    touch(30);
    longjmp(landing, 1);
}

static void jumped_over(void)
{
    touch(20);
    jumper();
}

static void after_jump(void)
{
    touch(40);
}

static void begins_region(void)
{
    touch(1);
    perfd_begin("outlives");
    touch(2);
}

PLAIN static void *work(void *pages)
{
    warm_up();
    region("work", (long)pages);
    CHECK(perfd_count("work", FAULTS) == (long)pages);
    return NULL;
}

PLAIN static void in_thread(void *(*routine)(void *), long pages)
{
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, routine, (void *)pages) == 0);
    CHECK(pthread_join(thread, NULL) == 0);
}

PLAIN static void shapes(void)
{
    memset(landing, 0, sizeof landing);
    errno = EDOM;
    region("pages", 10000);
    region("sibling", 0);
    CHECK(errno == EDOM);
    perfd_begin("outer");
    touch(300);
    for (int i = 0; i < 7; i++)
        region("inner", 100);
    perfd_end("outer");
    ping(3);
    descend(4);
    perfd_begin("jump");
    if (!setjmp(landing))
        jumped_over();
    after_jump();
    perfd_end("jump");
    begins_region();
    touch(4);
    perfd_end("outlives");
    in_thread(work, 500);
    in_thread(work, 600);
    perfd_begin("unended");
    touch(50);
}

static pthread_barrier_t barrier;

PLAIN static void *work_when_told(void *pages)
{
    pthread_barrier_wait(&barrier);
    return work(pages);
}

/* With no counters from outside. */
PLAIN static void asks(void)
{
    pthread_t early;
    CHECK(pthread_barrier_init(&barrier, NULL, 2) == 0);
    CHECK(pthread_create(&early, NULL, work_when_told, (void *)70) == 0);
    region("before", 100);
    CHECK(perfd_count("before", FAULTS) < 0);
    perfd_begin("around");
    touch(1000);
    CHECK(perfd_add_counters(FAULTS) == 0);
    region("nest", 200);
    CHECK(perfd_count("nest", FAULTS) == 200 && perfd_count("nest", "page-faults") == 200);
    CHECK(perfd_count("never", FAULTS) == 0 && perfd_count("nest", "FPI") < 0);
    CHECK(perfd_add_counters("fpi PAPI_L3_TCM") == -1);
    perfd_begin("nest");
    touch(300);
    CHECK(perfd_count("nest", FAULTS) == 500 && perfd_count("nest", "PAPI_FP_OPS") == 2400);
    perfd_end("nest");
    CHECK(perfd_count("nest", "FPI") == 0.2 && perfd_count("nest", "GPTL_FPI") == 0.2);
    CHECK(perfd_count("never", "FPI") < 0 && perfd_count("nest", "PAPI_L3_TCM") < 0);
    perfd_end("around");
    pthread_barrier_wait(&barrier);
    CHECK(pthread_join(early, NULL) == 0);

    int code;
    char name[PERFD_EVENT_SIZE];
    CHECK(perfd_event_code("PAPI_FP_OPS", &code) == 0 && code == (int)0x80000066);
    CHECK(perfd_event_name((int)0x8000003b, name, sizeof name) == 0);
    CHECK(strcmp(name, "PAPI_TOT_CYC") == 0 && perfd_event_name(code, name, 5) == -1);
    CHECK(perfd_event_code(FAULTS, &code) == 0 && perfd_event_name(code, name, sizeof name) == 0);
    CHECK(strcmp(name, FAULTS) == 0 && perfd_event_name(12345, name, sizeof name) == -1);
    CHECK(perfd_event_code("PAPI_NONSENSE", &code) == -1 && perfd_event_code("tlb", &code) == -1);
    CHECK(perfd_add_counters(NULL) == -1 && perfd_count(NULL, NULL) < 0);
}

static void tiny(void)
{
}

static void calls_tiny(void)
{
    for (int i = 0; i < 1250000; i++)
        tiny();
    touch(1000);
}

PLAIN static void forks(void)
{
    region("parent", 100);
    int status;
    pid_t child = fork();
    if (child == 0) {
        region("child", 0);
        warm_up();
        region("child's", 3000);
        exit(0);
    }
    CHECK(waitpid(child, &status, 0) == child && status == 0);
}

PLAIN static void is_killed(void)
{
    perfd_begin("outer");
    region("done", 100);
    perfd_begin("open");
    touch(2000);
    pause_at("touched");
}

/* Its file stands behind all numbers near those of the counters, which must not read from it. */
PLAIN static void takes_descriptors(int is_bare)
{
    perfd_begin("across");
    touch(100);
    if (is_bare)
        CHECK(syscall(SYS_close_range, 3, ~0U, 0) == 0);
    else
        closefrom(3);
    int own = open("/proc/self/exe", O_RDONLY);
    CHECK(own == 3);
    for (int fd = 4; fd < 900; fd++)
        CHECK((is_bare ? syscall(SYS_dup3, own, fd, 0) : dup2(own, fd)) == fd);
    touch(200);
    perfd_end("across");
    region("after", 400);
    CHECK(lseek(own, 0, SEEK_CUR) == 0);
    for (int fd = 4; fd < 900; fd++)
        CHECK(lseek(fd, 0, SEEK_CUR) == 0 && close(fd) == 0 && fcntl(fd, F_GETFD) < 0);
}

static volatile sig_atomic_t alarms;

PLAIN static void on_alarm(int signal)
{
    (void)signal;
    region("handler", 0);
    alarms++;
}

PLAIN static void is_interrupted(void)
{
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = on_alarm}, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 200}, {0, 200}}, NULL);
    perfd_begin("loop");
    while (alarms < 300)
        region("busy", 1);
    setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL);
    perfd_end("loop");
}

PLAIN int main(int argc, char **argv)
{
    CHECK(argc == 2);
    warm_up();
    touch(5000);
    const char *what = argv[1];
    if (strcmp(what, "shapes") == 0)
        shapes();
    else if (strcmp(what, "asks") == 0)
        asks();
    else if (strcmp(what, "throttled") == 0)
        calls_tiny();
    else if (strcmp(what, "forks") == 0)
        forks();
    else if (strcmp(what, "killed") == 0)
        is_killed();
    else if (strcmp(what, "interrupted") == 0)
        is_interrupted();
    else if (strstr(what, "descriptors"))
        takes_descriptors(what[0] == 'b');
    else
        region("pages", 1000);
    return 0;
}
