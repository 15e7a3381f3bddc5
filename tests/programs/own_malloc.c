/* An instrumented allocator, which calls a function while it holds its lock. */
#include <pthread.h>

#include "check.h"

void *__libc_malloc(size_t size), *__libc_calloc(size_t count, size_t size);
void __libc_free(void *block);

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static void *carve(size_t size, int zeroed)
{
    return zeroed ? __libc_calloc(1, size) : __libc_malloc(size);
}

static void *allocate(size_t size, int zeroed)
{
    pthread_mutex_lock(&lock);
    void *block = carve(size, zeroed);
    pthread_mutex_unlock(&lock);
    return block;
}

void *malloc(size_t size)
{
    return allocate(size, 0);
}

void *calloc(size_t count, size_t size)
{
    return allocate(count * size, 1);
}

void free(void *block)
{
    __libc_free(block);
}

static void *churn(void *unused)
{
    for (int i = 0; i < 10; i++)
        free(malloc(64));
    return unused;
}

int main(void)
{
    for (int i = 0; i < 100; i++) {
        pthread_t thread;
        CHECK(pthread_create(&thread, NULL, churn, NULL) == 0);
        pthread_join(thread, NULL);
    }
    return 0;
}
