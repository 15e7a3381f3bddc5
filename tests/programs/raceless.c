/* Two threads and a child in turn use regions and descriptors, while batches go out. */
#include <fcntl.h>
#include <perfd.h>
#include <pthread.h>
#include <sys/wait.h>

#include "check.h"

static void *work(void *name)
{
    for (int i = 0; i < 30; i++) {
        perfd_begin(name);
        CHECK(close(open("/dev/null", O_WRONLY)) == 0);
        sleep_ms(1);
        perfd_end(name);
    }
    return NULL;
}

int main(void)
{
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, work, "first") == 0);
    CHECK(pthread_join(thread, NULL) == 0);
    work("second");

    int status;
    if (fork() == 0)
        return work("child") != NULL;
    CHECK(wait(&status) > 0 && status == 0);
    return 0;
}
