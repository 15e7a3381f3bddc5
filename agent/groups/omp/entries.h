/* The functions of libgomp that are wrapped. All of their arguments are integers or pointers, so
 * they are handed on as machine words, and a list gives only their number. */
#pragma once

#include <stdint.h>

typedef uintptr_t word;

/* X(name, words), where the first two words are the region's function and its data. */
#define PARALLEL_ENTRIES(X)                       \
    X(GOMP_parallel, 4)                           \
    X(GOMP_parallel_reductions, 4)                \
    X(GOMP_parallel_sections, 5)                  \
    X(GOMP_parallel_loop_static, 8)               \
    X(GOMP_parallel_loop_dynamic, 8)              \
    X(GOMP_parallel_loop_guided, 8)               \
    X(GOMP_parallel_loop_runtime, 7)              \
    X(GOMP_parallel_loop_nonmonotonic_dynamic, 8) \
    X(GOMP_parallel_loop_nonmonotonic_guided, 8)  \
    X(GOMP_parallel_loop_nonmonotonic_runtime, 7) \
    X(GOMP_parallel_loop_maybe_nonmonotonic_runtime, 7)

/* Before GCC 4.9, the program itself ran the function, and then called GOMP_parallel_end. */
#define PARALLEL_START_ENTRIES(X)          \
    X(GOMP_parallel_start, 3)              \
    X(GOMP_parallel_sections_start, 4)     \
    X(GOMP_parallel_loop_static_start, 7)  \
    X(GOMP_parallel_loop_dynamic_start, 7) \
    X(GOMP_parallel_loop_guided_start, 7)  \
    X(GOMP_parallel_loop_runtime_start, 6)

/* `chunked`, `runtime` and `general` are numbers of words. */
#define LOOP_FAMILY(X, loop, chunked, runtime, general) \
    X(loop##_static_start, chunked)                     \
    X(loop##_dynamic_start, chunked)                    \
    X(loop##_guided_start, chunked)                     \
    X(loop##_runtime_start, runtime)                    \
    X(loop##_start, general)

#define NONMONOTONIC_FAMILY(X, loop, chunked, runtime) \
    X(loop##_nonmonotonic_dynamic_start, chunked)      \
    X(loop##_nonmonotonic_guided_start, chunked)       \
    X(loop##_nonmonotonic_runtime_start, runtime)      \
    X(loop##_maybe_nonmonotonic_runtime_start, runtime)

#define LOOP_ENTRIES(X)                             \
    LOOP_FAMILY(X, GOMP_loop, 6, 5, 9)              \
    LOOP_FAMILY(X, GOMP_loop_ordered, 6, 5, 9)      \
    LOOP_FAMILY(X, GOMP_loop_doacross, 5, 4, 8)     \
    LOOP_FAMILY(X, GOMP_loop_ull, 7, 6, 10)         \
    LOOP_FAMILY(X, GOMP_loop_ull_ordered, 7, 6, 10) \
    LOOP_FAMILY(X, GOMP_loop_ull_doacross, 5, 4, 8) \
    NONMONOTONIC_FAMILY(X, GOMP_loop, 6, 5)         \
    NONMONOTONIC_FAMILY(X, GOMP_loop_ull, 7, 6)

#define SECTIONS_ENTRIES(X) X(GOMP_sections_start, 1) X(GOMP_sections2_start, 3)
#define NOWAIT_ENTRIES(X) X(GOMP_loop_end_nowait, 0) X(GOMP_sections_end_nowait, 0)
#define END_ENTRIES(X)  \
    X(GOMP_loop_end, 0) \
    X(GOMP_loop_end_cancel, 0) X(GOMP_sections_end, 0) X(GOMP_sections_end_cancel, 0)
#define BARRIER_ENTRIES(X) X(GOMP_barrier, 0) X(GOMP_barrier_cancel, 0)
#define TASKWAIT_ENTRIES(X) X(GOMP_taskwait, 0) X(GOMP_taskwait_depend, 1) X(GOMP_taskgroup_end, 0)
#define TASKLOOP_ENTRIES(X) X(GOMP_taskloop, 11) X(GOMP_taskloop_ull, 11)

/* Each of these is the C function, and with an underscore that of Fortran. */
#define LOCK_PAIR(X, name) X(name, 1) X(name##_, 1)
#define LOCK_ENTRIES(X)              \
    LOCK_PAIR(X, omp_set_lock)       \
    LOCK_PAIR(X, omp_test_lock)      \
    LOCK_PAIR(X, omp_unset_lock)     \
    LOCK_PAIR(X, omp_set_nest_lock)  \
    LOCK_PAIR(X, omp_test_nest_lock) \
    LOCK_PAIR(X, omp_unset_nest_lock)

#define ALL_ENTRIES(X)             \
    PARALLEL_ENTRIES(X)            \
    PARALLEL_START_ENTRIES(X)      \
    LOOP_ENTRIES(X)                \
    SECTIONS_ENTRIES(X)            \
    NOWAIT_ENTRIES(X)              \
    END_ENTRIES(X)                 \
    BARRIER_ENTRIES(X)             \
    TASKWAIT_ENTRIES(X)            \
    TASKLOOP_ENTRIES(X)            \
    LOCK_ENTRIES(X)                \
    X(GOMP_parallel_end, 0)        \
    X(GOMP_task, 10)               \
    X(GOMP_critical_start, 0)      \
    X(GOMP_critical_name_start, 1) \
    X(GOMP_atomic_start, 0)        \
    X(GOMP_ordered_start, 0)       \
    X(omp_get_thread_num, 0)

/* Lists of so many parameters, and of the arguments that hand them on. */
#define PARAMETERS(words) (WORDS_##words(word, void))
#define ARGUMENTS(words) (WORDS_##words(, ))
#define WORDS_0(type, none) none
#define WORDS_1(type, none) type a0
#define WORDS_3(type, none) type a0, type a1, type a2
#define WORDS_4(type, none) WORDS_3(type, ), type a3
#define WORDS_5(type, none) WORDS_4(type, ), type a4
#define WORDS_6(type, none) WORDS_5(type, ), type a5
#define WORDS_7(type, none) WORDS_6(type, ), type a6
#define WORDS_8(type, none) WORDS_7(type, ), type a7
#define WORDS_9(type, none) WORDS_8(type, ), type a8
#define WORDS_10(type, none) WORDS_9(type, ), type a9
#define WORDS_11(type, none) WORDS_10(type, ), type a10
