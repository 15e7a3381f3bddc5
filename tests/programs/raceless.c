/* Two threads in turn use regions and descriptors, for long enough that batches go out. */
#include <fcntl.h>
#include <perfd.h>
#include <pthread.h>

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
    return 0;
}
