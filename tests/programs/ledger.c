/* The program of the fault harness: ledger FILE STATUS. It keeps its own counts in that mapped
 * file, so the truth is known even if it is killed, and takes its orders from there.
 * tests/e2e/faults/ledger.py has the same structures.
 *
 * In each step, rank r sends r + 1 messages of 8 x (p + 1) bytes to each other rank p, and then
 * BURST messages of 16 bytes to itself. Ranks wait for each other asleep, to spare the machine. */
#include <fcntl.h>
#include <mpi.h>
#include <signal.h>
#include <stdbool.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/time.h>

#include "check.h"
#include "own_arena.h"

#define MOST_RANKS 3
#define STEPS 4
#define BURST 1000
#define LONGEST_NAP_MS 30
#define DESCRIPTORS 256
#define SPARE_BYTES ((size_t)64 << 20)

enum call {
    INIT,
    COMM_RANK,
    COMM_SIZE,
    ISEND,
    RECV,
    WAIT,
    SENDRECV,
    IPROBE,
    BARRIER,
    FINALIZE,
    CALLS
};

struct amount {
    uint64_t count, bytes;
};

struct counts {
    struct amount calls[CALLS], sent[MOST_RANKS], received[MOST_RANKS];
};

enum order {
    USE_UP_DESCRIPTORS = 1,
    USE_UP_ADDRESSES = 2,
    DIE_IN_UPDATE = 4,
    DIE_IN_CALLS = 8
};

static volatile struct {
    uint64_t steps_allowed;
    struct page {
        uint64_t orders, obeyed, fuse_ns, pid, steps_posted, gates_reached, wall_s;
        struct counts begun, done;
    } pages[MOST_RANKS];
} * ledger;

static volatile struct page *own;
static int rank, ranks;

/* `to` and `from` are -1 where no message goes that way. */
static void note(volatile struct counts *counts, enum call call, int to, int from, int bytes)
{
    volatile struct amount *ways[] = {to < 0 ? NULL : &counts->sent[to],
                                      from < 0 ? NULL : &counts->received[from]};
    counts->calls[call].count++;
    for (int i = 0; i < COUNT_OF(ways); i++) {
        if (ways[i]) {
            ways[i]->count++;
            ways[i]->bytes += (uint64_t)bytes;
            counts->calls[call].bytes += (uint64_t)bytes;
        }
    }
}

#define NOTED(call, to, from, bytes, statement)   \
    do {                                          \
        note(&own->begun, call, to, from, bytes); \
        CHECK((statement) == MPI_SUCCESS);        \
        note(&own->done, call, to, from, bytes);  \
    } while (0)

static void set_limit(int resource, rlim_t soft)
{
    struct rlimit limit;
    CHECK(getrlimit(resource, &limit) == 0);
    limit.rlim_cur = soft < limit.rlim_max ? soft : limit.rlim_max;
    CHECK(setrlimit(resource, &limit) == 0);
}

static void hoard_descriptors(bool wanted)
{
    static int held[DESCRIPTORS], count;
    set_limit(RLIMIT_NOFILE, DESCRIPTORS);
    while (wanted && (held[count] = dup(STDERR_FILENO)) >= 0)
        count++;
    while (!wanted && count > 0)
        CHECK(close(held[--count]) == 0);
}

static size_t mapped_bytes(void)
{
    static int fd = -1;
    char text[64] = "";
    if (fd < 0)
        fd = open("/proc/self/statm", O_RDONLY);
    CHECK(pread(fd, text, sizeof text - 1, 0) > 0);
    return strtoul(text, NULL, 10) * (size_t)getpagesize();
}

static void hoard_addresses(bool wanted)
{
    set_limit(RLIMIT_AS, wanted ? mapped_bytes() + SPARE_BYTES : RLIM_INFINITY);
    for (size_t size = SPARE_BYTES; wanted && size >= (size_t)getpagesize();) {
        if (mmap(NULL, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) == MAP_FAILED)
            size /= 2;
    }
}

static const struct arena_header *arena;

static bool has_odd_row(enum arena_table_id id, size_t row_size, size_t sequence_at)
{
    const char *rows = own_table(arena, id);
    for (size_t row = 1; row < arena->tables[id].count; row++) {
        if (*(const uint32_t *)(rows + row * row_size + sequence_at) % 2)
            return true;
    }
    return false;
}

#define HAS_ODD_ROW(id, type) has_odd_row(id, sizeof(type), offsetof(type, sequence))

static volatile sig_atomic_t is_timer_set;

static void die_if_in_update(int signal_number)
{
    (void)signal_number;
    is_timer_set = false;
    if (gettid() == getpid() && (HAS_ODD_ROW(ARENA_PATHS, struct arena_path) ||
                                 HAS_ODD_ROW(ARENA_PEERS, struct arena_peer))) {
        own->obeyed |= DIE_IN_UPDATE;
        raise(SIGKILL);
    }
}

static void talk_to_self(void)
{
    int found;
    long out[2] = {rank, 7}, in[2];
    NOTED(SENDRECV, rank, rank, sizeof out,
          MPI_Sendrecv(out, 2, MPI_LONG, rank, 1, in, 2, MPI_LONG, rank, 1, MPI_COMM_WORLD,
                       MPI_STATUS_IGNORE));
    NOTED(IPROBE, -1, -1, 0, MPI_Iprobe(0, 0, MPI_COMM_SELF, &found, MPI_STATUS_IGNORE));
    CHECK(!found && memcmp(in, out, sizeof in) == 0);
}

/* An update takes nanoseconds, so a timer interrupts calls until it catches one. */
static _Noreturn void die_in_update(void)
{
    if (!arena) /* perfd has given up */
        raise(SIGKILL);
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = die_if_in_update}, NULL);
    for (;; talk_to_self()) {
        if (!is_timer_set) {
            is_timer_set = true;
            setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = 20}, NULL);
        }
    }
}

/* The kernel sends the signal, wherever the calls have got to by then. */
static _Noreturn void die_in_calls(void)
{
    timer_t timer;
    struct sigevent death = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGKILL};
    struct itimerspec fuse = {.it_value.tv_nsec = (long)own->fuse_ns};
    own->obeyed |= DIE_IN_CALLS;
    CHECK(timer_create(CLOCK_MONOTONIC, &death, &timer) == 0);
    CHECK(timer_settime(timer, 0, &fuse, NULL) == 0);
    for (;;)
        talk_to_self();
}

static void obey(uint64_t orders)
{
    uint64_t changed = orders ^ own->obeyed;
    if (changed & USE_UP_DESCRIPTORS)
        hoard_descriptors(orders & USE_UP_DESCRIPTORS);
    if (changed & USE_UP_ADDRESSES)
        hoard_addresses(orders & USE_UP_ADDRESSES);
    if (changed & DIE_IN_UPDATE)
        die_in_update();
    if (changed & DIE_IN_CALLS)
        die_in_calls();
    own->obeyed = orders;
    own->wall_s = (uint64_t)time(NULL);
}

static void wait_at_gate(void)
{
    own->gates_reached++;
    for (int naps = 1; ledger->steps_allowed < own->gates_reached; naps++) {
        obey(own->orders);
        sleep_ms(naps < LONGEST_NAP_MS ? naps : LONGEST_NAP_MS);
    }
}

static long exchange(int step)
{
    long out[MOST_RANKS], in[MOST_RANKS], sum = 0;
    MPI_Request requests[MOST_RANKS * MOST_RANKS];
    int posted = 0;
    for (int i = 0; i < MOST_RANKS; i++)
        out[i] = 100 * step + 10 * rank + i;
    for (int peer = 0; peer < ranks; peer++) {
        for (int i = 0; peer != rank && i <= rank; i++)
            NOTED(ISEND, peer, -1, 8 * (peer + 1),
                  MPI_Isend(out, peer + 1, MPI_LONG, peer, 0, MPI_COMM_WORLD, &requests[posted++]));
    }
    own->steps_posted++;
    for (int peer = 0; peer < ranks; peer++) {
        while (ledger->pages[peer].steps_posted < own->steps_posted)
            sleep_ms(5);
        for (int i = 0; peer != rank && i <= peer; i++) {
            NOTED(RECV, -1, peer, 8 * (rank + 1),
                  MPI_Recv(in, MOST_RANKS, MPI_LONG, peer, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE));
            CHECK(in[rank] == 100 * step + 10 * peer + rank);
            sum += in[rank];
        }
    }
    while (posted > 0)
        NOTED(WAIT, -1, -1, 0, MPI_Wait(&requests[--posted], MPI_STATUS_IGNORE));
    return sum;
}

int main(int argc, char **argv)
{
    CHECK(argc == 3);
    ledger =
        mmap(NULL, sizeof *ledger, PROT_READ | PROT_WRITE, MAP_SHARED, open(argv[1], O_RDWR), 0);
    CHECK(ledger != MAP_FAILED && mapped_bytes());
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    CHECK(ranks <= MOST_RANKS);
    own = &ledger->pages[rank];
    own->pid = (uint64_t)getpid();
    for (enum call call = INIT; call <= COMM_SIZE; call++)
        own->begun.calls[call].count = own->done.calls[call].count = 1;
    arena = own_arena();

    for (int step = 0; step < STEPS; step++) {
        wait_at_gate();
        long sum = exchange(step);
        for (int i = 0; i < BURST; i++)
            talk_to_self();
        if (step == STEPS - 1) /* a path that perfd has to add late */
            NOTED(BARRIER, -1, -1, 0, MPI_Barrier(MPI_COMM_SELF));
        if (rank == 0)
            CHECK(printf("ledger: step %d, sum %ld\n", step, sum) > 0 && fflush(stdout) == 0);
    }
    wait_at_gate();

    /* MPI itself cannot end without them. */
    uint64_t orders = own->obeyed;
    obey(0);
    NOTED(FINALIZE, -1, -1, 0, MPI_Finalize());
    obey(orders);
    if (rank == 0)
        printf("ledger: done on %d ranks\n", ranks);
    return rank == 0 ? atoi(argv[2]) : 0;
}
