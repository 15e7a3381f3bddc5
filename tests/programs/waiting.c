/* Ranks that keep each other waiting, in each way that `perfq waits` tells apart. */
#include <perfd.h>
#include <signal.h>

#include "scenario.h"

#define LATE_MS 25
#define LARGE (1 << 18) /* more than any library sends ahead of the receive */
#define WORLD MPI_COMM_WORLD
#define IGNORE MPI_STATUS_IGNORE

static char out[LARGE], in[LARGE];

static void begin(const char *phase, int late_rank)
{
    MPI_Barrier(WORLD);
    perfd_begin(phase);
    sleep_ms(rank == late_rank ? LATE_MS : 0);
}

static void late_senders(void)
{
    begin("recv", 2);
    if (rank == 2)
        MPI_Send(out, 8, MPI_CHAR, 0, 1, WORLD); /* late send */
    if (rank == 0)
        MPI_Recv(in, 8, MPI_CHAR, MPI_ANY_SOURCE, 1, WORLD, IGNORE); /* early receive */
    perfd_end("recv");

    begin("waitall", 1);
    if (rank == 0) {
        MPI_Request requests[2];
        MPI_Status statuses[2];
        for (int i = 0; i < 2; i++)
            MPI_Irecv(in + i, 1, MPI_CHAR, i + 1, 2, WORLD, &requests[i]);
        MPI_Waitall(2, requests, statuses);
    } else {
        sleep_ms(LATE_MS);
        MPI_Send(out, 1, MPI_CHAR, 0, 2, WORLD);
    }
    perfd_end("waitall");

    begin("sendrecv", 0);
    if (rank < 2)
        MPI_Sendrecv(out, LARGE, MPI_CHAR, !rank, 3, in, LARGE, MPI_CHAR, !rank, 3, WORLD, IGNORE);
    perfd_end("sendrecv");

    begin("probe", 1);
    if (rank == 1)
        MPI_Send(out, 4, MPI_CHAR, 2, 4, WORLD);
    if (rank == 2) {
        MPI_Probe(1, 4, WORLD, IGNORE);
        MPI_Recv(in, 4, MPI_CHAR, 1, 4, WORLD, IGNORE);
    }
    perfd_end("probe");
}

/* The two are rank 0 and rank 2, which `pair` has the other way round. */
static void late_receivers(MPI_Comm pair)
{
    MPI_Request request;
    begin("ssend", 0);
    if (rank == 2)
        MPI_Ssend(out, 2, MPI_CHAR, 1, 5, pair);
    if (rank == 0)
        MPI_Recv(in, 2, MPI_CHAR, 0, 5, pair, IGNORE);
    perfd_end("ssend");

    begin("isend", 1);
    if (rank == 0) {
        MPI_Isend(out, LARGE, MPI_CHAR, 1, 6, WORLD, &request);
        MPI_Wait(&request, IGNORE);
    }
    if (rank == 1)
        MPI_Recv(in, LARGE, MPI_CHAR, 0, 6, WORLD, IGNORE);
    perfd_end("isend");

    begin("away", 0);
    if (rank == 0)
        MPI_Ssend(out, 5, MPI_CHAR, 2, 10, WORLD);
    if (rank == 2) {
        MPI_Irecv(in, 5, MPI_CHAR, 0, 10, WORLD, &request);
        sleep_ms(2 * LATE_MS);
        MPI_Wait(&request, IGNORE);
    }
    perfd_end("away");

    /* The receiver cannot come before the send is over. */
    begin("eager", -1);
    if (rank == 1)
        MPI_Send(out, 16, MPI_CHAR, 0, 7, WORLD);
    perfd_end("eager");
    begin("collect", 0);
    if (rank == 0)
        MPI_Recv(in, 16, MPI_CHAR, 1, 7, WORLD, IGNORE);
    perfd_end("collect");
}

static void collectives(MPI_Comm pair)
{
    int value = 1, sum;
    begin("allreduce", 1);
    MPI_Allreduce(&value, &sum, 1, MPI_INT, MPI_SUM, WORLD);
    perfd_end("allreduce");

    begin("bcast", 2);
    MPI_Bcast(&value, 1, MPI_INT, 2, WORLD);
    perfd_end("bcast");

    begin("reduce", 2);
    MPI_Reduce(&value, &sum, 1, MPI_INT, MPI_SUM, 0, pair);
    perfd_end("reduce");
    begin("to_root", 0);
    MPI_Gather(out, 3, MPI_CHAR, in, 3, MPI_CHAR, 0, pair);
    perfd_end("to_root");

    MPI_Request request;
    begin("iallreduce", 0);
    MPI_Iallreduce(&value, &sum, 1, MPI_INT, MPI_SUM, WORLD, &request);
    MPI_Wait(&request, IGNORE);
    perfd_end("iallreduce");
}

/* On 3 ranks. */
static void each_kind(void)
{
    MPI_Comm pair, across;
    MPI_Comm_split(WORLD, rank == 1, -rank, &pair);
    late_senders();
    late_receivers(pair);
    collectives(pair);

    MPI_Intercomm_create(pair, 0, WORLD, rank == 1 ? 2 : 1, 8, &across);
    begin("</script>\033[31m\xff", -1);
    if (rank == 1)
        MPI_Send(out, 9, MPI_CHAR, 1, 9, across);
    if (rank == 0)
        MPI_Recv(in, 9, MPI_CHAR, 0, 9, across, IGNORE);
    perfd_end("</script>\033[31m\xff");
}

static double now_s(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

/* No alignment can know the clocks better than this. */
static double quickest_round_trip_s(void)
{
    double quickest = 1e9;
    for (int i = 0; i < 20; i++) {
        double start = now_s();
        if (rank == 1)
            MPI_Send(out, 0, MPI_CHAR, 0, 1, WORLD);
        MPI_Recv(in, 0, MPI_CHAR, !rank, 1, WORLD, IGNORE);
        if (rank == 0)
            MPI_Send(out, 0, MPI_CHAR, 1, 1, WORLD);
        double trip = now_s() - start;
        quickest = trip < quickest ? trip : quickest;
    }
    return quickest;
}

/* On 2 ranks. Midway, a file named "step" takes the place of "clock". */
static void five_times_late(void)
{
    double trip_s = quickest_round_trip_s(), late_s = 0, sent_s;
    for (int i = 0; i < 5; i++) {
        if (rank == 0) {
            sleep_ms(200);
            sent_s = now_s();
            MPI_Send(&sent_s, 1, MPI_DOUBLE, 1, 0, WORLD);
            continue;
        }
        if (i == 2)
            rename("step", "clock");
        double entry_s = now_s();
        MPI_Recv(&sent_s, 1, MPI_DOUBLE, 0, 0, WORLD, IGNORE);
        late_s += sent_s > entry_s ? sent_s - entry_s : 0;
    }
    if (rank == 1)
        printf("%f %f\n", late_s, trip_s);
}

/* On 2 ranks. The sender leaves out the second of three messages, and dies in the end. */
static void with_a_gap(void)
{
    for (int i = 0; i < 3; i++) {
        if (rank == 0)
            i == 1 ? perfd_trace_off() : perfd_trace_on();
        if (rank == 0)
            MPI_Send(out, i, MPI_CHAR, 1, 0, WORLD);
        else
            MPI_Recv(in, i, MPI_CHAR, 0, 0, WORLD, IGNORE);
    }
    MPI_Barrier(WORLD);
    if (rank == 0)
        raise(SIGKILL);
    MPI_Recv(in, 1, MPI_CHAR, 0, 1, WORLD, IGNORE);
}

static void one_allreduce(void)
{
    int value = 1;
    begin("allreduce", 1);
    MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_INT, MPI_SUM, WORLD);
    perfd_end("allreduce");
}

SCENARIOS(SCENARIO(each_kind), SCENARIO(five_times_late), SCENARIO(with_a_gap),
          SCENARIO(one_allreduce))
