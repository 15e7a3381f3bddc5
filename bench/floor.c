#include <stdint.h>
#include <time.h>

#include "calls.h"

static struct calls next;

/* Volatile, because nothing reads them and the additions must stay. */
static volatile struct {
    uint64_t calls, ticks;
} totals[5];

static inline uint64_t ticks(void)
{
#if defined(__x86_64__)
    return __builtin_ia32_rdtsc();
#elif defined(__aarch64__)
    uint64_t value;
    __asm__ volatile("mrs %0, cntvct_el0" : "=r"(value));
    return value;
#else
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000000ULL + now.tv_nsec;
#endif
}

#define TIMED(slot, call)                      \
    ({                                         \
        uint64_t start = ticks();              \
        int result = (call);                   \
        totals[slot].ticks += ticks() - start; \
        totals[slot].calls++;                  \
        result;                                \
    })

static int timed_iprobe(int source, int tag, MPI_Comm comm, int *found, MPI_Status *status)
{
    return TIMED(0, next.iprobe(source, tag, comm, found, status));
}

static int timed_allreduce(const void *out, void *in, int count, MPI_Datatype type, MPI_Op op,
                           MPI_Comm comm)
{
    return TIMED(1, next.allreduce(out, in, count, type, op, comm));
}

static int timed_irecv(void *in, int count, MPI_Datatype type, int source, int tag, MPI_Comm comm,
                       MPI_Request *request)
{
    return TIMED(2, next.irecv(in, count, type, source, tag, comm, request));
}

static int timed_send(const void *out, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm)
{
    return TIMED(3, next.send(out, count, type, to, tag, comm));
}

static int timed_wait(MPI_Request *request, MPI_Status *status)
{
    return TIMED(4, next.wait(request, status));
}

struct calls floor_around(struct calls bare)
{
    next = bare;
    return (struct calls){timed_iprobe, timed_allreduce, timed_irecv, timed_send, timed_wait};
}
