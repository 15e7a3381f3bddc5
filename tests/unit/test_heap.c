/* The table of live blocks, and the high-water mark. */
#include <pthread.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#include "agent/groups/heap/blocks.h"
#include "agent/groups/heap/level.h"
#include "tests/unit/unit.h"

#define BASE UINT64_C(0x7f0000000000)
#define THREADS 4

/* The linker's --wrap sends the tables' system calls here. ThreadSanitizer must see them map
 * memory, or it takes a page that comes round again for one that two threads share. */
long __real_syscall(long number, void *first, size_t second, int third, int fourth);
long __wrap_syscall(long number, void *first, size_t second, int third, int fourth);

long __wrap_syscall(long number, void *first, size_t second, int third, int fourth)
{
    if (number == SYS_mmap)
        return (long)mmap(first, second, third, fourth, -1, 0);
    if (number == SYS_munmap)
        return munmap(first, second);
    return __real_syscall(number, first, second, third, fourth);
}

TEST(blocks_agree_with_an_array)
{
    static uint64_t sizes[6000];
    uint64_t seed = 1;
    blocks_forget();
    for (int step = 0; step < 300000; step++) {
        size_t i = next_random(&seed) % LENGTH(sizes);
        struct block old = {0};
        if (next_random(&seed) % 3) {
            uint64_t size = 1 + next_random(&seed) % BLOCK_MOST_BYTES;
            assert_int_equal(blocks_add(BASE + 16 * i, (struct block){size, i}, &old),
                             sizes[i] ? BLOCKS_REPLACED : BLOCKS_ADDED);
            assert_int_equal(old.bytes, sizes[i]);
            sizes[i] = size;
        } else {
            assert_int_equal(blocks_remove(BASE + 16 * i, &old), sizes[i] > 0);
            assert_int_equal(old.bytes, sizes[i]);
            assert_int_equal(old.site, sizes[i] ? i : 0);
            sizes[i] = 0;
        }
    }
}

TEST(a_block_takes_32_bytes_at_most)
{
    static const uintptr_t distances[] = {32, 1040, 65536};
    struct block old;
    for (size_t d = 0; d < LENGTH(distances); d++) {
        blocks_forget();
        for (size_t count = 1; count <= 1000000; count++) {
            blocks_add(BASE + count * distances[d], (struct block){8, 1}, &old);
            if (count >= 600000 && count % 50000 == 0)
                assert_in_range(blocks_footprint(), 16 * count, 32 * count);
        }
    }
}

static void run_threads(void *(*work)(void *))
{
    pthread_t threads[THREADS];
    for (uintptr_t i = 0; i < THREADS; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, work, (void *)i), 0);
    for (size_t i = 0; i < THREADS; i++) {
        void *faults;
        pthread_join(threads[i], &faults);
        assert_null(faults);
    }
}

/* The threads' blocks alternate, so all share every shard. */
static void *add_and_remove(void *argument)
{
    uintptr_t own = (uintptr_t)argument, faults = 0;
    struct block old;
    for (uintptr_t i = own; i < 200000; i += THREADS)
        faults += blocks_add(BASE + 16 * i, (struct block){i, own}, &old) != BLOCKS_ADDED;
    for (uintptr_t i = own; i < 200000; i += THREADS)
        faults += !blocks_remove(BASE + 16 * i, &old) || old.bytes != i || old.site != own;
    return (void *)faults;
}

TEST(threads_share_the_table)
{
    blocks_forget();
    run_threads(add_and_remove);
}

TEST(the_mark_is_the_most_that_was_live_whoever_frees)
{
    uint64_t seed = 2, live = 0, most = 0, risen = 0;
    level_forget();
    for (int step = 0; step < 200000; step++) {
        unsigned thread = next_random(&seed) % 100;
        uint64_t bytes = next_random(&seed) % 1000;
        if (bytes <= live && next_random(&seed) % 2) {
            level_fall(thread, bytes);
            live -= bytes;
        } else {
            risen += level_rise(thread, bytes);
            live += bytes;
        }
        most = live > most ? live : most;
        assert_int_equal(level_mark(), most);
    }
    assert_int_equal(risen, most);
}

static void *churn(void *argument)
{
    unsigned own = (unsigned)(uintptr_t)argument;
    for (int i = 0; i < 100000; i++) {
        level_rise(own, 100);
        level_fall(own + 1, 100);
    }
    return NULL;
}

TEST(racing_threads_lose_no_credit)
{
    level_forget();
    run_threads(churn);
    level_rise(9, 100000000);
    assert_int_equal(level_mark(), 100000000);
}

RUN_TESTS(CASE(blocks_agree_with_an_array), CASE(a_block_takes_32_bytes_at_most),
          CASE(threads_share_the_table), CASE(the_mark_is_the_most_that_was_live_whoever_frees),
          CASE(racing_threads_lose_no_credit))
