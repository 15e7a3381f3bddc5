/* Each function is one site, or a few, whose blocks are known in advance. */
#include <dlfcn.h>
#include <errno.h>
#include <malloc.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <sys/wait.h>

#include "serial.h"

#define THREADS 4

static void *blocks[THREADS * 1000];
static void *volatile kept;
static volatile size_t too_much = SIZE_MAX / 2, nothing;

static void thousand(void)
{
    for (int i = 0; i < 1000; i++)
        blocks[i] = malloc(64);
    for (int i = 0; i < 1000; i++)
        free(blocks[i]);
}

static void zeroed(void)
{
    char *block = calloc(10, 30);
    CHECK(block[299] == 0);
    free(block);
}

static void aligned(void)
{
    CHECK(posix_memalign(&blocks[0], 256, 1000) == 0);
    blocks[1] = aligned_alloc(256, 512);
    blocks[2] = memalign(256, 30);
    blocks[3] = valloc(4);
    for (int i = 0; i < 4; i++) {
        CHECK((uintptr_t)blocks[i] % 256 == 0);
        free(blocks[i]);
    }
}

static void grown(void)
{
    char *block = realloc(blocks[3999], 100);
    block[99] = 'x';
    block = realloc(block, 2000);
    block = reallocarray(block, 10, 20);
    CHECK(block[99] == 'x');
    kept = realloc(block, nothing);
}

static void *first_of_failed(void)
{
    return malloc(777);
}

static void failed(void)
{
    kept = first_of_failed();
    errno = 0;
    CHECK(!malloc(too_much) && errno == ENOMEM);
    CHECK(!calloc(too_much, 4));
    CHECK(!realloc(kept, too_much));
    CHECK(!reallocarray(kept, too_much, 4));
    CHECK(posix_memalign(&blocks[0], 3, 8) == EINVAL);
    free(kept);
}

static void copied(void)
{
    static const char *volatile text = "nine char";
    for (int i = 0; i < 3; i++)
        free(strdup(text));
    kept = strndup(text, 4);
}

static void leaky(void)
{
    for (int i = 0; i < 10; i++)
        kept = malloc(100);
}

static void *before_peak(void)
{
    return malloc(3000000);
}

static void *at_peak(size_t size)
{
    return malloc(size);
}

static void *for_atexit, *for_destructor;

static void in_atexit(void)
{
    free(for_atexit);
}

__attribute__((destructor)) static void in_destructor(void)
{
    free(for_destructor);
}

static void freed_late(void)
{
    for_atexit = malloc(10);
    for_destructor = malloc(20);
    atexit(in_atexit);
}

static void *xmalloc(size_t size)
{
    return malloc(size);
}

static void wrapped(void)
{
    free(xmalloc(55));
}

static void in_child(void)
{
    kept = malloc(12345);
}

static void forms(void)
{
    CHECK(!dlsym(RTLD_DEFAULT, "no such symbol") && dlerror());
    errno = EDOM;
    thousand();
    CHECK(errno == EDOM);
    zeroed();
    aligned();
    grown();
    failed();
    copied();
    leaky();
    freed_late();
    wrapped();
    free(before_peak());
    void *first = at_peak(2000000), *second = at_peak(2500000);
    free(first);
    free(second);
    free(at_peak(100));
    if (fork() == 0) {
        in_child();
        exit(0);
    }
    int status;
    CHECK(wait(&status) > 0 && status == 0);
    puts("done");
}

static pthread_barrier_t barrier;
static pthread_key_t key;

static void produce(void **own)
{
    for (int i = 0; i < 1000; i++)
        own[i] = malloc(1000);
}

static void churn(void)
{
    for (int i = 0; i < 300000; i++)
        free(malloc(24));
}

/* Each frees the blocks of its neighbour. */
static void *work(void *argument)
{
    intptr_t own = (intptr_t)argument;
    churn();
    pthread_barrier_wait(&barrier);
    produce(&blocks[own * 1000]);
    pthread_barrier_wait(&barrier);
    for (int i = 1; i < 1000; i++)
        free(blocks[(own + 1) % THREADS * 1000 + i]);
    return NULL;
}

/* It runs in every round of destructors, and frees in the last. */
static void forget_last(void *block)
{
    static __thread int rounds;
    if (++rounds < 4)
        pthread_setspecific(key, block);
    else
        free(block);
}

static void *brief(void *unused)
{
    pthread_setspecific(key, malloc(50));
    return unused;
}

static void threads(void)
{
    pthread_t all[THREADS];
    pthread_barrier_init(&barrier, NULL, THREADS);
    for (intptr_t i = 0; i < THREADS; i++)
        CHECK(pthread_create(&all[i], NULL, work, (void *)i) == 0);
    for (int i = 0; i < THREADS; i++)
        pthread_join(all[i], NULL);
    pthread_key_create(&key, forget_last);
    for (int i = 0; i < 2000; i++)
        CHECK(pthread_create(all, NULL, brief, NULL) == 0 && pthread_join(all[0], NULL) == 0);
}

static void killed(void)
{
    thousand();
    leaky();
    (void)raise(SIGKILL);
}

SERIAL_SCENARIOS(SCENARIO(forms), SCENARIO(threads), SCENARIO(killed), SCENARIO(thousand))
