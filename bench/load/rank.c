#include "bench/load/rank.h"

#include <fcntl.h>
#include <sys/mman.h>

#include "bench/load/model.h"
#include "client-lib/client.h"
#include "client-lib/socket.h"
#include "proto/batcher.h"
#include "support/alloc.h"
#include "support/cleanup.h"
#include "support/hash.h"
#include "support/proc.h"

#define PATIENCE_MS 600000

struct rank {
    const struct job *job;
    long number;
    struct arena_header *arena;
    struct batcher *batcher;
    struct client client;
    uint8_t in[FRAME_HEADER + CLIENT_SMALL];
    _Alignas(16) char unpacked[2 * (FRAME_HEADER + CLIENT_SMALL)];
};

/* All ranks share it, since each frame is sent whole before the next is made. */
static uint8_t out[FRAME_HEADER + FRAME_LIMIT];

static int check(enum client_result result, struct error *error)
{
    if (result == CLIENT_LATE)
        return error_set(error, "the collector has not answered for %d s", PATIENCE_MS / 1000);
    return result == CLIENT_DONE ? 0 : -1;
}

static int send_whole(struct rank *rank, Wire__Request *request, const int *fds, size_t fd_count,
                      struct error *error)
{
    struct client *client = &rank->client;
    int64_t deadline = clock_ms() + PATIENCE_MS;
    if (check(client_ready(client, deadline, error), error) < 0 ||
        check(client_send(client, request, fds, fd_count, error), error) < 0)
        return -1;
    return client->sent < client->length ? check(client_ready(client, deadline, error), error) : 0;
}

static Wire__Stamp stamp_for_wire(struct stamp stamp)
{
    Wire__Stamp wire = WIRE__STAMP__INIT;
    wire.ticks = stamp.ticks;
    wire.monotonic_ns = stamp.monotonic_ns;
    wire.wall_ns = stamp.wall_ns;
    return wire;
}

/* Returns the arena's descriptor. */
static int make_arena(struct rank *rank, struct error *error)
{
    AUTO_CLOSE int fd = memfd_create("perfd-arena", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    if (fd < 0 || ftruncate(fd, ARENA_MAX_SIZE) < 0 || fcntl(fd, F_ADD_SEALS, F_SEAL_SHRINK) < 0)
        return error_errno(error, "cannot make an arena");
    void *arena = mmap(NULL, ARENA_MAX_SIZE, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    if (arena == MAP_FAILED)
        return error_errno(error, "cannot map an arena");
    rank->arena = arena;
    arena_format(arena, ARENA_MAX_SIZE, false);
    model_begin(arena, rank->job, rank->number);
    rank->batcher = batcher_create(arena, ARENA_MAX_SIZE, error);
    return rank->batcher ? take_fd(&fd) : -1;
}

/* In simulated time the collector gets no arena, which it would read by the real clock. */
static int say_hello(struct rank *rank, const char *node, int arena, struct error *error)
{
    const struct job *job = rank->job;
    AUTO_CLOSE int pidfd = proc_open_pidfd(getpid());
    Wire__Stamp start = stamp_for_wire(job->start);
    Wire__Hello hello = WIRE__HELLO__INIT;
    hello.token = hello.image = hash_number(hash_text(HASH_START, job->run_key), rank->number);
    hello.store = (char *)job->store;
    hello.job = (char *)job->id;
    hello.run_key = (char *)job->run_key;
    hello.node = (char *)node;
    hello.program = hello.command = PROGRAM;
    hello.rank = (uint32_t)rank->number;
    hello.world_size = (uint32_t)job_ranks(job);
    hello.mpi_library = WHO;
    hello.start = &start;

    int fds[2];
    size_t count = 0;
    if ((hello.arena_attached = job->is_real_time))
        fds[count++] = arena;
    if ((hello.pidfd_attached = pidfd >= 0))
        fds[count++] = pidfd;
    Wire__Request request = WIRE__REQUEST__INIT;
    request.body_case = WIRE__REQUEST__BODY_HELLO;
    request.hello = &hello;
    return send_whole(rank, &request, fds, count, error);
}

static int connect_to(struct rank *rank, const char *socket_path, struct error *error)
{
    int socket = socket_connect(socket_path);
    if (socket < 0)
        return error_errno(error, "cannot reach the collector");
    rank->client = (struct client){
        .out = out,
        .out_room = sizeof out,
        .in = rank->in,
        .in_room = sizeof rank->in,
        .unpacked = rank->unpacked,
    };
    client_attach(&rank->client, socket);
    return 0;
}

struct rank *rank_create(const struct job *job, long number, const char *node,
                         const char *socket_path, struct error *error)
{
    struct rank *rank = must_calloc(1, sizeof *rank);
    rank->job = job;
    rank->number = number;
    AUTO_CLOSE int arena = make_arena(rank, error);
    if (arena >= 0 && connect_to(rank, socket_path, error) == 0 &&
        say_hello(rank, node, arena, error) == 0)
        return rank;
    rank_destroy(rank);
    return NULL;
}

void rank_destroy(struct rank *rank)
{
    if (!rank)
        return;
    client_close(&rank->client);
    batcher_destroy(rank->batcher);
    if (rank->arena)
        munmap(rank->arena, ARENA_MAX_SIZE);
    free(rank);
}

int rank_advance(struct rank *rank, long second, struct error *error)
{
    model_advance(rank->arena, rank->job, rank->number, second);
    Wire__Stamp simulated = stamp_for_wire(job_stamp(rank->job, second));
    Wire__Request request = WIRE__REQUEST__INIT;
    request.body_case = WIRE__REQUEST__BODY_BATCH;
    for (bool more = true; more;) {
        request.batch = batcher_next(rank->batcher, &more);
        if (!rank->job->is_real_time)
            request.batch->now = &simulated;
        if (send_whole(rank, &request, NULL, 0, error) < 0)
            return -1;
    }
    return 0;
}

int rank_say_goodbye(struct rank *rank, struct error *error)
{
    Wire__Goodbye goodbye = WIRE__GOODBYE__INIT;
    Wire__Request request = WIRE__REQUEST__INIT;
    request.body_case = WIRE__REQUEST__BODY_GOODBYE;
    request.goodbye = &goodbye;
    return send_whole(rank, &request, NULL, 0, error);
}

int rank_await_stored(struct rank *rank, struct error *error)
{
    int64_t deadline = clock_ms() + PATIENCE_MS;
    if (check(client_await(&rank->client, deadline, deadline, error), error) < 0)
        return -1;
    return error->text[0] ? -1 : 0;
}
