/* The waits for libgomp's critical sections and the like, and the locks of every runtime. OMPT
 * tells of locks too, but LLVM's cannot be relied on to tell a failed test from the start of a
 * wait. */
#include "agent/groups/omp/runtime.h"
#include "agent/groups/omp/team.h"
#include "agent/groups/waits.h"

#define EXCLUSION(region, name, words)                                                      \
    WRAPPER(name, words, CALLER, struct traced call = traced_begin(&region, TRACED_ORIGIN); \
            runtime->name ARGUMENTS(words); traced_end(&call); return 0;)

EXCLUSION(omp_critical, GOMP_critical_start, 0)
EXCLUSION(omp_critical, GOMP_critical_name_start, 1)
EXCLUSION(omp_atomic, GOMP_atomic_start, 0)
EXCLUSION(omp_ordered, GOMP_ordered_start, 0)

#define LOCK_CALL(region, name, value)                             \
    EXPORT word name(word lock);                                   \
    EXPORT word name(word lock)                                    \
    {                                                              \
        const struct runtime *runtime = runtime_of(CALLER);        \
        struct traced call = traced_begin(&region, TRACED_ORIGIN); \
        word result = (word)(value);                               \
        traced_end(&call);                                         \
        return result;                                             \
    }

#define SET(set, test) TRY_THEN_WAIT(call, (int)runtime->test(lock), 0, (int)runtime->set(lock))

#define LOCK_CALLS(kind, tail)                                                                    \
    LOCK_CALL(set_##kind, omp_set_##kind##tail, SET(omp_set_##kind##tail, omp_test_##kind##tail)) \
    LOCK_CALL(test_##kind, omp_test_##kind##tail, runtime->omp_test_##kind##tail(lock))           \
    LOCK_CALL(unset_##kind, omp_unset_##kind##tail, runtime->omp_unset_##kind##tail(lock))

#define LOCK_KIND(kind)                                                          \
    TRACED_REGION(set_##kind, "omp_set_" #kind, "omp", .hides_calls = true,      \
                  .waits = REGION_TRIES_FIRST);                                  \
    TRACED_REGION(test_##kind, "omp_test_" #kind, "omp", .hides_calls = true);   \
    TRACED_REGION(unset_##kind, "omp_unset_" #kind, "omp", .hides_calls = true); \
    LOCK_CALLS(kind, )                                                           \
    LOCK_CALLS(kind, _)

LOCK_KIND(lock)
LOCK_KIND(nest_lock)
