/* Threads and their locks. */
#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>

#include "serial.h"

#define THREADS 3
#define ROUNDS 1000

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_rwlock_t table = PTHREAD_RWLOCK_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static pthread_spinlock_t spin;
static pthread_barrier_t gate;
static sem_t tickets;
static int sum, spun, written;

static void *count(void *unused)
{
    pthread_barrier_wait(&gate);
    for (int i = 0; i < ROUNDS; i++) {
        CHECK(pthread_mutex_lock(&mutex) == 0); /* counts */
        sum++;
        CHECK(pthread_mutex_unlock(&mutex) == 0);
        CHECK((i % 4 ? pthread_rwlock_rdlock(&table) : pthread_rwlock_wrlock(&table)) == 0);
        if (i % 4 == 0)
            written++;
        CHECK(pthread_rwlock_unlock(&table) == 0);
    }
    CHECK(pthread_spin_lock(&spin) == 0);
    spun++;
    CHECK(pthread_spin_unlock(&spin) == 0 && sem_post(&tickets) == 0);
    return unused;
}

static void *wake(void *unused)
{
    CHECK(pthread_mutex_lock(&mutex) == 0 && pthread_cond_signal(&changed) == 0);
    CHECK(pthread_mutex_unlock(&mutex) == 0);
    pthread_exit(unused);
}

static void counts(void)
{
    pthread_t threads[THREADS];
    pthread_barrier_init(&gate, NULL, THREADS);
    pthread_spin_init(&spin, 0);
    sem_init(&tickets, 0, 0);
    for (int i = 0; i < THREADS; i++)
        CHECK(pthread_create(&threads[i], NULL, count, &threads[i]) == 0);
    for (int i = 0; i < THREADS; i++) {
        void *value;
        CHECK(sem_wait(&tickets) == 0);
        CHECK(pthread_join(threads[i], &value) == 0 && value == &threads[i]);
    }
    CHECK(sum == THREADS * ROUNDS && spun == THREADS && written == sum / 4);

    CHECK(pthread_mutex_lock(&mutex) == 0 && pthread_create(threads, NULL, wake, NULL) == 0);
    CHECK(pthread_cond_wait(&changed, &mutex) == 0);
    CHECK(pthread_cond_timedwait(&changed, &mutex, &(struct timespec){0}) == ETIMEDOUT);
    CHECK(pthread_mutex_unlock(&mutex) == 0 && pthread_join(threads[0], NULL) == 0);
}

static void pass_through(int times)
{
    for (int i = 0; i < times; i++) {
        CHECK(pthread_mutex_lock(&mutex) == 0); /* one site */
        CHECK(pthread_mutex_unlock(&mutex) == 0);
    }
}

/* glibc marks a mutex that is being waited for. */
static void hold_while_awaited(long ms)
{
    while (__atomic_load_n(&mutex.__data.__lock, __ATOMIC_RELAXED) != 2)
        sleep_ms(1);
    sleep_ms(ms);
}

static void *hold(void *unused)
{
    CHECK(pthread_mutex_lock(&mutex) == 0 && sem_post(&tickets) == 0);
    hold_while_awaited(50);
    CHECK(pthread_mutex_unlock(&mutex) == 0);
    return unused;
}

/* Two waits among so many calls that the site is throttled. */
static void rare_waits(void)
{
    sem_init(&tickets, 0, 0);
    for (int round = 0; round < 2; round++) {
        pthread_t holder;
        pass_through(300000);
        CHECK(pthread_create(&holder, NULL, hold, NULL) == 0 && sem_wait(&tickets) == 0);
        pass_through(1);
        CHECK(pthread_join(holder, NULL) == 0);
    }
}

static void *get_stuck(void *unused)
{
    pass_through(1);
    return unused;
}

static void deadlock(void)
{
    pthread_t thread;
    CHECK(pthread_mutex_lock(&mutex) == 0 && pthread_create(&thread, NULL, get_stuck, NULL) == 0);
    hold_while_awaited(50);
    raise(SIGKILL);
}

static void *die_with_lock(void *lock)
{
    CHECK(pthread_mutex_lock(lock) == 0);
    return NULL;
}

static void errors(void)
{
    pthread_t thread;
    pthread_mutex_t checked = PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP, robust;
    pthread_mutexattr_t attributes;
    pthread_mutexattr_init(&attributes);
    pthread_mutexattr_setrobust(&attributes, PTHREAD_MUTEX_ROBUST);
    pthread_mutex_init(&robust, &attributes);
    CHECK(pthread_create(&thread, NULL, die_with_lock, &robust) == 0);
    CHECK(pthread_join(thread, NULL) == 0);
    errno = 77;
    CHECK(pthread_mutex_lock(&robust) == EOWNERDEAD && pthread_mutex_unlock(&robust) == 0);
    CHECK(pthread_mutex_lock(&robust) == ENOTRECOVERABLE);
    CHECK(pthread_mutex_timedlock(&robust, &(struct timespec){0}) == ENOTRECOVERABLE);
    CHECK(pthread_mutex_lock(&checked) == 0);
    CHECK(pthread_mutex_lock(&checked) == EDEADLK && pthread_mutex_trylock(&checked) == EBUSY);
    CHECK(pthread_rwlock_wrlock(&table) == 0 && pthread_rwlock_rdlock(&table) == EDEADLK);
    CHECK(errno == 77);
}

SERIAL_SCENARIOS(SCENARIO(counts), SCENARIO(rare_waits), SCENARIO(deadlock), SCENARIO(errors))
