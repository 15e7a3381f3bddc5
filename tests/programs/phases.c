/* A program without MPI or regions. It does what its arguments say, in pairs:
 *
 *     touch N      touches N fresh pages, and gives them back
 *     thread N     the same, in a thread that then ends
 *     child N      the same, in a child process
 *     counter 0    opens a perf event of its own
 *     pause NAME   waits for the test
 */
#include <linux/perf_event.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "check.h"

static void *touch(void *pages)
{
    size_t page = (size_t)getpagesize(), size = *(size_t *)pages * page;
    char *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(memory != MAP_FAILED);
    madvise(memory, size, MADV_NOHUGEPAGE);
    for (size_t at = 0; at < size; at += page)
        memory[at] = 1;
    munmap(memory, size);
    return NULL;
}

int main(int argc, char **argv)
{
    for (int i = 1; i + 1 < argc; i += 2) {
        size_t pages = strtoul(argv[i + 1], NULL, 10);
        if (strcmp(argv[i], "touch") == 0) {
            touch(&pages);
        } else if (strcmp(argv[i], "thread") == 0) {
            pthread_t thread;
            CHECK(pthread_create(&thread, NULL, touch, &pages) == 0);
            pthread_join(thread, NULL);
        } else if (strcmp(argv[i], "child") == 0) {
            if (fork() == 0)
                _exit(touch(&pages) != NULL);
            wait(NULL);
        } else if (strcmp(argv[i], "counter") == 0) {
            struct perf_event_attr attributes = {
                .size = sizeof attributes, .type = PERF_TYPE_SOFTWARE, .exclude_kernel = 1};
            CHECK(syscall(SYS_perf_event_open, &attributes, 0, -1, -1, 0) >= 0);
        } else {
            CHECK(strcmp(argv[i], "pause") == 0);
            pause_at(argv[i + 1]);
        }
    }
    return 0;
}
