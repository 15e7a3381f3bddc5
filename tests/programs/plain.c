/* A program without MPI that prints what a profiler might have disturbed, and exits with 3.
 * With an argument, main ends in pthread_exit, and the status is 0. */
#include <dirent.h>
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <sys/wait.h>

#include "check.h"

static int count_threads(void)
{
    int count = 0;
    DIR *tasks = opendir("/proc/self/task");
    CHECK(tasks);
    for (struct dirent *entry; (entry = readdir(tasks));)
        count += entry->d_name[0] != '.';
    closedir(tasks);
    return count;
}

static void print_signals(void)
{
    sigset_t blocked;
    sigprocmask(SIG_BLOCK, NULL, &blocked);
    for (int number = 1; number < 32; number++) {
        struct sigaction action;
        sigaction(number, NULL, &action);
        if (action.sa_handler != SIG_DFL || sigismember(&blocked, number))
            printf("signal %d is taken\n", number);
    }
}

static void *outlive_main(void *unused)
{
    sleep_ms(50);
    puts("last thread");
    return unused;
}

int main(int argc, char **argv)
{
    (void)argv;
    printf("errno %d\n", errno);
    printf("threads %d\n", count_threads());
    printf("children %s\n", waitpid(-1, NULL, WNOHANG) == -1 ? "none" : "some");
    printf("first free descriptor %d\n", dup(0));
    print_signals();
    if (argc > 1) {
        pthread_t thread;
        CHECK(pthread_create(&thread, NULL, outlive_main, NULL) == 0);
        pthread_exit(NULL);
    }
    return 3;
}
