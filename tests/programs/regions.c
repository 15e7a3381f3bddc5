/* The region API, used rightly and wrongly, without MPI. */
#include <errno.h>
#include <perfd.h>
#include <pthread.h>
#include <signal.h>
#include <sys/wait.h>

#include "serial.h"

static void visit(const char *name)
{
    perfd_begin(name);
    perfd_end(name);
}

static void nested(void)
{
    char buffer[16];
    perfd_handle inner = perfd_handle_of("inner");
    errno = EDOM;
    perfd_begin("outer"); /* the first begin */
    for (int i = 0; i < 6; i++) {
        snprintf(buffer, sizeof buffer, "step %d", i % 2);
        perfd_begin(buffer);
        perfd_begin_handle(inner);
        perfd_end("inner");
        perfd_end(buffer);
    }
    perfd_end("outer");
    perfd_begin("inner");
    perfd_end_handle(inner);
    CHECK(errno == EDOM);
}

static void odd_names(void)
{
    static char long_name[5000];
    visit(memset(long_name, 'x', sizeof long_name - 1));
    visit(NULL);
    visit("");
    perfd_begin_handle(NULL);
    perfd_end_handle(NULL);
    visit("größe 'a', \"b\"");
}

static void so_far(void)
{
    CHECK(perfd_seconds("nap") == 0);
    perfd_begin("nap");
    sleep_ms(30);
    CHECK(perfd_seconds("nap") > 0.0299);
    perfd_end("nap");
    perfd_begin("other");
    perfd_begin("nap");
    sleep_ms(20);
    perfd_end("nap");
    perfd_end("other");
    printf("%.9f\n", perfd_seconds("nap"));
}

static void mismatched(void)
{
    for (int i = 0; i < 3; i++) {
        perfd_begin("whole");
        perfd_begin("forgotten");
        perfd_end("whole");
        perfd_end("misspelt");
        visit("after");
    }
    for (int i = 0; i < 4; i++)
        perfd_begin("last");
}

static void never_ended(void)
{
    perfd_begin("whole");
    for (int i = 0; i < 600000; i++)
        perfd_begin("leak");
    perfd_end("whole");
    visit("after");
}

static void deep(void)
{
    char name[16];
    for (int i = 0; i < 2000; i++) {
        snprintf(name, sizeof name, "%d", i);
        perfd_begin(name);
    }
    for (int i = 2000; i-- > 0;) {
        snprintf(name, sizeof name, "%d", i);
        perfd_end(name);
    }
}

static void too_deep(void)
{
    for (int i = 0; i < 600000; i++)
        perfd_begin(i % 2 ? "odd" : "even");
    for (int i = 600000; i-- > 0;)
        perfd_end(i % 2 ? "odd" : "even");
    visit("after");
}

static void million_names(void)
{
    char name[16];
    perfd_begin("all");
    for (int i = 0; i < 1000000; i++) {
        snprintf(name, sizeof name, "name %d", i);
        visit(name);
    }
    visit("name 7");
    perfd_end("all");
}

static void *short_life(void *unused)
{
    CHECK(perfd_seconds("task") == 0);
    visit("task");
    return unused;
}

static void *leave_open(void *unused)
{
    perfd_begin("abandoned");
    return unused;
}

static void run_threads(int count, void *(*body)(void *))
{
    pthread_t threads[4];
    for (int i = 0; i < count; i++)
        CHECK(pthread_create(&threads[i], NULL, body, NULL) == 0);
    for (int i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
}

static void short_threads(void)
{
    run_threads(1, leave_open);
    for (int i = 0; i < 2500; i++)
        run_threads(4, short_life);
}

static void openmp(void)
{
    perfd_begin("serial");
#pragma omp parallel for num_threads(3) schedule(static)
    for (int i = 0; i < 3000; i++)
        visit("chunk");
    perfd_end("serial");
}

static void forked(void)
{
    perfd_handle shared = perfd_handle_of("shared");
    visit("shared");
    perfd_begin("parent");
    pid_t child = fork();
    for (int i = 0; i < (child ? 2 : 5); i++) {
        perfd_begin_handle(shared);
        perfd_end_handle(shared);
    }
    if (!child)
        exit(0);
    int status;
    CHECK(wait(&status) == child && status == 0);
    perfd_end("parent");
}

static void *outlive_main(void *unused)
{
    sleep_ms(50);
    visit("late");
    return unused;
}

static void main_leaves(void)
{
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, outlive_main, NULL) == 0);
    pthread_exit(NULL);
}

static void killed(void)
{
    visit("done");
    perfd_begin("open");
    raise(SIGKILL);
}

SERIAL_SCENARIOS(SCENARIO(nested), SCENARIO(odd_names), SCENARIO(so_far), SCENARIO(mismatched),
                 SCENARIO(never_ended), SCENARIO(deep), SCENARIO(too_deep), SCENARIO(million_names),
                 SCENARIO(short_threads), SCENARIO(openmp), SCENARIO(forked), SCENARIO(main_leaves),
                 SCENARIO(killed))
