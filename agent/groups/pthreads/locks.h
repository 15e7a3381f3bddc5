/* What the rows of the group pthreads use to tell a wait from a lock that was free. */
#pragma once

#include <linux/futex.h>
#include <pthread.h>
#include <semaphore.h>

#include "agent/groups/sites/site.h"
#include "agent/groups/waits.h"

NEXT_OF(pthread_mutex_trylock);
NEXT_OF(pthread_rwlock_tryrdlock);
NEXT_OF(pthread_rwlock_trywrlock);
NEXT_OF(pthread_spin_trylock);

extern char __libc_single_threaded __attribute__((weak, visibility("default")));

/* Without optimisation, every use of std::mutex makes its call from the same function. A call that
 * comes straight from the user's code soon is a leaf, and then does not get here. */
static inline struct traced_origin users_origin(struct traced_origin origin)
{
    const struct thread *thread = perfd_thread_traced;
    if ((thread && !thread->inside) || perfd_traced_where(origin).state == TRACED_OPEN) {
        uintptr_t site = site_find(origin.site, origin.stack);
        origin.site = site_is_users(site) ? site : origin.site;
    }
    return origin;
}

#define TAKE_LOCK(try, lock, take) TRY_THEN_WAIT(call, NEXT(try)(lock), EBUSY, take)

/* With one thread, glibc takes a mutex without the atomic instruction that a try costs. Another
 * process may hold it all the same. */
ALWAYS_INLINE bool is_sure_to_be_free(const pthread_mutex_t *mutex)
{
    return &__libc_single_threaded && __libc_single_threaded &&
           !load_relaxed(&mutex->__data.__lock);
}

/* glibc's try of a robust mutex that cannot be recovered leaves it locked for ever. So such a mutex
 * is only looked at: its word has the owner's id. */
ALWAYS_INLINE bool is_robust(const pthread_mutex_t *mutex)
{
    enum {
        ROBUST = 16 /* part of glibc's ABI */
    };
    return load_relaxed(&mutex->__data.__kind) & ROBUST;
}

#define TRY_MUTEX(mutex, take)                                                                     \
    (likely(!is_robust(mutex))                                ? NEXT(pthread_mutex_trylock)(mutex) \
     : load_relaxed(&(mutex)->__data.__lock) & FUTEX_TID_MASK ? EBUSY                              \
                                                              : (take))

#define TAKE_MUTEX(mutex, take) \
    (is_sure_to_be_free(mutex) ? (take) : TRY_THEN_WAIT(call, TRY_MUTEX(mutex, take), EBUSY, take))
