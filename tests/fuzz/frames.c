/* What clients send to a collector, through its sockets, its merging and its writer. A frame of no
 * bytes, which a collector would refuse, lets time pass and turns to the other of two connections.
 */
#include <sys/param.h>
#include <sys/socket.h>

#include "collectd/collector.h"
#include "collectd/node_file.h"
#include "proto/batcher.h"
#include "proto/frame.h"
#include "support/cleanup.h"
#include "tests/fuzz/arena_text.h"
#include "tests/fuzz/fuzz.h"
#include "tests/fuzz/scratch_store.h"

/* These take the place of collectd/node_file.c. */
struct node_file *node_file_create(const char *runtime, const struct run_facts *facts)
{
    (void)runtime;
    return (struct node_file *)facts;
}

struct saved node_file_save(struct node_file *file, const struct snapshot *snapshot, enum save what)
{
    scratch_store_write((const struct run_facts *)file, snapshot);
    return (struct saved){.stored = true, .published = what != SAVE_STORE};
}

struct saved node_file_rehearse(struct node_file *file, const struct snapshot *snapshot)
{
    return node_file_save(file, snapshot, SAVE_STORE);
}

void node_file_destroy(struct node_file *file, bool withdraw)
{
    (void)file, (void)withdraw;
}

/* The linker's --wrap sends the writing thread's work here. It is done between turns of the loop,
 * so that an input always does the same. */
static ARRAY(uv_work_t *) works;

int __wrap_uv_queue_work(uv_loop_t *loop, uv_work_t *work, uv_work_cb call, uv_after_work_cb after);

int __wrap_uv_queue_work(uv_loop_t *loop, uv_work_t *work, uv_work_cb call, uv_after_work_cb after)
{
    work->loop = loop;
    work->work_cb = call;
    work->after_work_cb = after;
    *array_push(&works) = work;
    return 0;
}

static void do_works(void)
{
    for (size_t i = 0; i < works.count; i++) {
        uv_work_t *work = works.items[i];
        work->work_cb(work);
        work->after_work_cb(work, 0);
    }
    works.count = 0;
}

static void make_due(uv_handle_t *handle, void *unused)
{
    (void)unused;
    uv_timer_t *timer = (uv_timer_t *)handle;
    if (handle->type == UV_TIMER && uv_is_active(handle))
        uv_timer_start(timer, timer->timer_cb, 0, uv_timer_get_repeat(timer));
}

/* False once the loop has nothing left to do. */
static bool let_time_pass(void)
{
    do_works();
    uv_walk(uv_default_loop(), make_due, NULL);
    return uv_run(uv_default_loop(), UV_RUN_NOWAIT) || works.count > 0;
}

static void on_change(void *owner)
{
    (void)owner;
}

static int connect_to(struct collector *collector)
{
    int ends[2];
    REQUIRE(socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, ends) == 0);
    collector_adopt(collector, ends[0]);
    return ends[1];
}

/* Samples and counters would be the fuzzer's own. */
static bool asks_for_perf_events(const uint8_t *frame, size_t length)
{
    Wire__Request *request =
        wire__request__unpack(NULL, length - FRAME_HEADER, frame + FRAME_HEADER);
    bool asks = request && request->body_case == WIRE__REQUEST__BODY_HELLO &&
                (request->hello->sampling || request->hello->wants_summary);
    wire__request__free_unpacked(request, NULL);
    return asks;
}

static void send_in_halves(int socket, const uint8_t *bytes, size_t size)
{
    frame_send(socket, bytes, size / 2, NULL, 0);
    uv_run(uv_default_loop(), UV_RUN_NOWAIT);
    do_works();
    frame_send(socket, bytes + size / 2, size - size / 2, NULL, 0);
    uv_run(uv_default_loop(), UV_RUN_NOWAIT);
}

static bool was_refused(int socket)
{
    static uint8_t replies[FRAME_REPLY_LIMIT];
    ssize_t size = read(socket, replies, sizeof replies);
    bool is_refused = false;
    for (ssize_t at = 0, length; at < size; at += length) {
        length = frame_length(replies + at, (size_t)(size - at));
        REQUIRE(length >= FRAME_HEADER && length <= size - at);
        Wire__Reply *reply =
            wire__reply__unpack(NULL, (size_t)length - FRAME_HEADER, replies + at + FRAME_HEADER);
        REQUIRE(reply && !is_refused);
        is_refused = reply->kind == WIRE__REPLY__KIND__REFUSED;
        REQUIRE(!is_refused || reply->problem[0]);
        wire__reply__free_unpacked(reply, NULL);
    }
    return is_refused;
}

bool fuzz_one(const uint8_t *bytes, size_t size)
{
    static struct collector *collector;
    if (!collector)
        collector = collector_create(uv_default_loop(), "/dev/null", on_change, NULL);
    AUTO_CLOSE int first = connect_to(collector), second = connect_to(collector);
    int socket = first;
    for (size_t length; size > 0; bytes += length, size -= length) {
        ssize_t announced = frame_length(bytes, size);
        bool is_whole = announced > 0 && (size_t)announced <= size;
        length = is_whole ? (size_t)announced : size;
        if (announced == FRAME_HEADER) {
            socket = socket == first ? second : first;
            let_time_pass();
        } else if (!is_whole || !asks_for_perf_events(bytes, length)) {
            send_in_halves(socket, bytes, length);
        }
    }
    collector_abandon(collector);
    while (let_time_pass())
        continue;
    REQUIRE(collector_is_idle(collector));
    scratch_store_empty();
    return !was_refused(first) && !was_refused(second);
}

#define ADD(frames, KIND, field, body)                                                \
    add_request(frames,                                                               \
                &(Wire__Request){PROTOBUF_C_MESSAGE_INIT(&wire__request__descriptor), \
                                 PROTOCOL_VERSION, WIRE__REQUEST__BODY_##KIND, .field = (body)})

static void add_request(struct bytes *frames, const Wire__Request *request)
{
    static uint8_t frame[FRAME_LIMIT];
    bytes_add(frames, frame, frame_pack(&request->base, frame, sizeof frame));
}

static void add_hello(struct bytes *frames, uint32_t rank, bool is_mpi)
{
    Wire__Stamp start = WIRE__STAMP__INIT;
    Wire__Pause pause = WIRE__PAUSE__INIT;
    Wire__Hello hello = WIRE__HELLO__INIT;
    char *launcher = "fedcba9876543210";
    pause.state = WIRE__PAUSE__STATE__PAUSED;
    hello.token = hello.image = rank + 1;
    hello.store = "/store";
    hello.job = hello.node = hello.program = hello.command = "1";
    hello.run_key = is_mpi ? "0123456789abcdef" : launcher;
    hello.mpi_library = is_mpi ? "MPI" : "";
    hello.n_launcher_keys = is_mpi;
    hello.launcher_keys = &launcher;
    hello.rank = rank;
    hello.world_size = 2;
    hello.start = &start;
    hello.pause = &pause;
    hello.interval_ms = 500;
    hello.arena_attached = true;
    ADD(frames, HELLO, hello, &hello);
}

/* Two passes, a while apart, so that a time series has a point. */
static void add_batches(struct bytes *frames, struct bytes *text)
{
    struct error error;
    size_t size;
    AUTO_FREE struct arena_header *arena = arena_from_text(text->items, text->count, &size);
    struct batcher *batcher = batcher_create(arena, size, &error);
    for (int pass = 0; pass < 2; pass++) {
        for (bool more = true; more;)
            ADD(frames, BATCH, batch, batcher_next(batcher, &more));
        arena->end.monotonic_ns = arena->end.ticks *= 2;
    }
    batcher_destroy(batcher);
    free(text->items);
}

static void make_paths(struct bytes *frames, unsigned count)
{
    struct bytes text = {0};
    arena_text_wide(&text, count);
    add_hello(frames, 0, true);
    add_batches(frames, &text);
}

static void make_batches(struct bytes *frames, unsigned count)
{
    add_hello(frames, 0, true);
    while (count-- > 0) {
        struct bytes text = {0};
        arena_text_sample(&text);
        add_batches(frames, &text);
    }
}

const struct shape fuzz_shapes[] = {
    {"paths", make_paths, 5000},
    {"batches", make_batches, 1000},
    {0},
};

void fuzz_seeds(seed_taker *take)
{
    struct bytes frames = {0};
    make_batches(&frames, 1);
    take(frames.items, frames.count);
    ADD(&frames, GOODBYE, goodbye, &(Wire__Goodbye)WIRE__GOODBYE__INIT);
    take(frames.items, frames.count);

    frames.count = 0;
    add_hello(&frames, 0, false);
    add_hello(&frames, 0, true);
    bytes_add(&frames, &(uint32_t){0}, FRAME_HEADER);
    add_hello(&frames, 1, true);
    Wire__Sync sync = WIRE__SYNC__INIT;
    Wire__Dying dying = WIRE__DYING__INIT;
    sync.store = "/store";
    dying.token = 1;
    ADD(&frames, SYNC, sync, &sync);
    ADD(&frames, DYING, dying, &dying);
    take(frames.items, frames.count);
    free(frames.items);
}
