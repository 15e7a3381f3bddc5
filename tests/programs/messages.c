/* Point-to-point messages between two ranks. */
#include <sys/mman.h>

#include "scenario.h"

static char out[1 << 16], in[1 << 16];

/* The nth mode sends 10 n bytes. */
static void send_modes(void)
{
    static char attached[4096], received[8][100];
    MPI_Request requests[8];
    if (rank == 1) {
        for (int tag = 0; tag < 8; tag++)
            MPI_Irecv(received[tag], 100, MPI_CHAR, 0, tag, MPI_COMM_WORLD, &requests[tag]);
        MPI_Barrier(MPI_COMM_WORLD);
        MPI_Waitall(8, requests, MPI_STATUSES_IGNORE);
        return;
    }
    MPI_Buffer_attach(attached, sizeof attached);
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Send(out, 10, MPI_CHAR, 1, 0, MPI_COMM_WORLD);
    MPI_Bsend(out, 20, MPI_CHAR, 1, 1, MPI_COMM_WORLD);
    MPI_Ssend(out, 30, MPI_CHAR, 1, 2, MPI_COMM_WORLD);
    MPI_Rsend(out, 40, MPI_CHAR, 1, 3, MPI_COMM_WORLD);
    MPI_Isend(out, 50, MPI_CHAR, 1, 4, MPI_COMM_WORLD, &requests[0]);
    MPI_Ibsend(out, 60, MPI_CHAR, 1, 5, MPI_COMM_WORLD, &requests[1]);
    MPI_Issend(out, 70, MPI_CHAR, 1, 6, MPI_COMM_WORLD, &requests[2]);
    MPI_Irsend(out, 80, MPI_CHAR, 1, 7, MPI_COMM_WORLD, &requests[3]);
    MPI_Waitall(4, requests, MPI_STATUSES_IGNORE);
}

static void exchange(void)
{
    MPI_Sendrecv(out, rank == 0 ? 3 : 5, MPI_INT, 1 - rank, 0, in, 100, MPI_INT, MPI_ANY_SOURCE, 0,
                 MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Sendrecv_replace(in, 25, MPI_INT, 1 - rank, 0, 1 - rank, 0, MPI_COMM_WORLD,
                         MPI_STATUS_IGNORE);
}

static void to_self(void)
{
    MPI_Sendrecv(out, 8, MPI_CHAR, rank, 0, in, 8, MPI_CHAR, rank, 0, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
    MPI_Sendrecv(out, 16, MPI_CHAR, 0, 0, in, 16, MPI_CHAR, 0, 0, MPI_COMM_SELF, MPI_STATUS_IGNORE);
}

/* The one real message is the shift along an open chain, from rank 0 to rank 1. */
static void to_nobody(void)
{
    MPI_Request requests[3];
    MPI_Message message;
    MPI_Send(out, 8, MPI_CHAR, MPI_PROC_NULL, 0, MPI_COMM_WORLD);
    MPI_Recv(in, 8, MPI_CHAR, MPI_PROC_NULL, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Isend(out, 8, MPI_CHAR, MPI_PROC_NULL, 0, MPI_COMM_WORLD, &requests[0]);
    MPI_Irecv(in, 8, MPI_CHAR, MPI_PROC_NULL, 0, MPI_COMM_WORLD, &requests[1]);
    MPI_Send_init(out, 8, MPI_CHAR, MPI_PROC_NULL, 0, MPI_COMM_WORLD, &requests[2]);
    MPI_Start(&requests[2]);
    MPI_Waitall(3, requests, MPI_STATUSES_IGNORE);
    MPI_Request_free(&requests[2]);
    MPI_Mprobe(MPI_PROC_NULL, 0, MPI_COMM_WORLD, &message, MPI_STATUS_IGNORE);
    MPI_Mrecv(in, 8, MPI_CHAR, &message, MPI_STATUS_IGNORE);
    MPI_Sendrecv(out, 5, MPI_CHAR, rank == 0 ? 1 : MPI_PROC_NULL, 0, in, 8, MPI_CHAR,
                 rank == 1 ? 0 : MPI_PROC_NULL, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void transfer(void *buffer, int count, MPI_Datatype type)
{
    if (rank == 0)
        MPI_Send(buffer, count, type, 1, 0, MPI_COMM_WORLD);
    else
        MPI_Recv(buffer, count, type, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void many_sizes(void)
{
    const int sizes[] = {0, 1, 2, 3, 4, 1023, 1024, 1024, 2047, 65536};
    for (int i = 0; i < COUNT_OF(sizes); i++)
        transfer(in, sizes[i], MPI_CHAR);
}

/* From one site, in runs: of one length to one peer, of another length, and to another peer. */
static void runs(void)
{
    const int sizes[] = {8, 8, 8, 8, 100, 100, 100, 100, 8, 0, 0, 0};
    const int is_to_self[] = {0, 0, 0, 1, 1, 1, 0, 0, 0, 0, 0, 1};
    for (int i = 0; i < COUNT_OF(sizes); i++) {
        int peer = is_to_self[i] ? rank : 1 - rank;
        MPI_Sendrecv(out, sizes[i], MPI_CHAR, peer, 0, in, 100, MPI_CHAR, peer, 0, MPI_COMM_WORLD,
                     MPI_STATUS_IGNORE);
    }
}

/* Types of 2, 3 and 4 ints with gaps between them. Each takes the handle of the one before. */
static void reused_datatype(void)
{
    for (int ints = 2; ints <= 4; ints++) {
        MPI_Datatype type;
        MPI_Type_vector(ints, 1, 5, MPI_INT, &type);
        MPI_Type_commit(&type);
        transfer(in, 1, type);
        MPI_Type_free(&type);
    }
}

/* Addresses for 3 GiB, all on the same few pages. */
static void *huge_buffer(void)
{
    const size_t size = 3UL << 30, piece = 4 << 20;
    int fd = memfd_create("huge", 0);
    CHECK(fd >= 0 && ftruncate(fd, piece) == 0);
    char *start = mmap(NULL, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(start != MAP_FAILED);
    for (size_t at = 0; at < size; at += piece)
        CHECK(mmap(start + at, piece, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED | MAP_POPULATE,
                   fd, 0) != MAP_FAILED);
    return start;
}

static void huge_datatype(void)
{
    MPI_Datatype gibibyte;
    MPI_Type_contiguous(1 << 30, MPI_BYTE, &gibibyte);
    MPI_Type_commit(&gibibyte);
    transfer(huge_buffer(), 3, gibibyte);
    MPI_Type_free(&gibibyte);
}

static void huge_count(void)
{
#if MPI_VERSION >= 4
    if (rank == 0)
        MPI_Send_c(huge_buffer(), 3LL << 30, MPI_BYTE, 1, 0, MPI_COMM_WORLD);
    else
        MPI_Recv_c(huge_buffer(), 3LL << 30, MPI_BYTE, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
#endif
}

/* The sender keeps to a timetable, so that its delays on a busy machine do not add up. */
static void late_sender(void)
{
    MPI_Barrier(MPI_COMM_WORLD);
    double start = MPI_Wtime();
    for (int i = 1; i <= 5; i++) {
        while (rank == 0 && MPI_Wtime() < start + 0.2 * i)
            sleep_ms(1);
        transfer(in, 1, MPI_CHAR);
    }
}

SCENARIOS(SCENARIO(send_modes), SCENARIO(exchange), SCENARIO(to_self), SCENARIO(to_nobody),
          SCENARIO(many_sizes), SCENARIO(runs), SCENARIO(reused_datatype), SCENARIO(huge_datatype),
          SCENARIO(huge_count), SCENARIO(late_sender))
