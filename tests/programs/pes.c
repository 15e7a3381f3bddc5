/* OpenSHMEM on three PEs. Each puts to the next, and gets from and updates the one before. */
#include <mpi.h>
#include <shmem.h>

#include "check.h"

static long words[64], sync_words[SHMEM_SYNC_SIZE], counter, lock, flag;
static double reals[8], sums[8], work[SHMEM_REDUCE_MIN_WRKDATA_SIZE + 8];
static long double wide;

static void put(shmem_ctx_t context, int pe)
{
    long own[16] = {0};
    shmem_long_put(words, own, 10, pe);                                           /* 80 bytes */
    shmem_putmem_nbi(words + 10, own, 5, pe);                                     /* 5 */
    shmem_put32(words + 12, own, 3, pe);                                          /* 12 */
    shmem_put128(words + 16, own, 2, pe);                                         /* 32 */
    shmem_long_iput(words + 20, own, 2, 3, 4, pe);                                /* 32 */
    shmem_ctx_short_put_nbi(context, (short *)(words + 30), (short *)own, 7, pe); /* 14 */
    shmem_ctx_double_p(context, &reals[0], 2.5, pe);                              /* 8 */
    shmem_longdouble_p(&wide, 1.25L, pe);                                         /* 16 */
    shmem_ctx_quiet(context);
    shmem_quiet();
}

static void get_and_update(shmem_ctx_t context, int pe)
{
    long own[16];
    shmem_long_get(own, words, 6, pe);                  /* 48 bytes */
    shmem_ctx_iget64(context, own, words, 1, 2, 3, pe); /* 24 */
    CHECK(shmem_double_g(&reals[0], pe) == 2.5);        /* 8 */
    CHECK(shmem_longdouble_g(&wide, pe) == 1.25L);      /* 16 */
    CHECK(shmem_long_atomic_fetch_add(&counter, 5, pe) == 0);
    CHECK(shmem_ctx_long_atomic_compare_swap(context, &counter, 5, 7, pe) == 5);
    CHECK(shmem_long_finc(&counter, pe) == 7);
}

int main(int argc, char **argv)
{
    (void)argv;
    shmem_init();
    int me = shmem_my_pe(), next = (me + 1) % 3, before = (me + 2) % 3;
    shmem_ctx_t context;
    CHECK(shmem_n_pes() == 3 && shmem_ctx_create(0, &context) == 0);
    shmem_free(shmem_malloc(1000));
    put(context, next);
    shmem_barrier_all();
    get_and_update(context, before);
    shmem_barrier_all();
    shmem_double_sum_to_all(sums, reals, 4, 0, 0, 3, work, sync_words);
    CHECK(sums[0] == 7.5 && counter == 8);
    shmem_barrier_all();
    shmem_broadcast64(words, words + 8, 2, 0, 0, 0, 3, sync_words);
    shmem_set_lock(&lock);
    shmem_clear_lock(&lock);
    shmem_long_wait_until(&flag, SHMEM_CMP_EQ, 0);
    shmem_ctx_destroy(context);
    if (argc > 1) /* and the library finalizes itself at exit */
        return MPI_Barrier(MPI_COMM_WORLD);
    shmem_finalize();
}
