#include "collectd/channel.h"

#include <string.h>
#include <sys/param.h>

#include "support/alloc.h"
#include "support/cleanup.h"

#define READ_ROOM ((size_t)8 << 10)
#define SCRATCH_ROOM ((size_t)32 << 10)
#define READS_PER_TURN 16 /* so that one busy client does not starve the others */
#define READS_PER_DRAIN 1024
#define MOST_UNFINISHED ((size_t)256 << 20) /* room for the frames that all clients have begun */
#define MOST_UNPACKED ((size_t)16 << 20)    /* a byte of a column becomes at most 8 */

typedef ARRAY(uint8_t) buffer;

/* A channel has a buffer only while it is within a frame, so one mostly serves all. */
static buffer spare;
static size_t unfinished;

struct channel {
    uv_poll_t poll;
    int socket;
    const struct channel_events *events;
    void *owner;
    bool is_reading, is_closed, has_refused;
    buffer bytes;
    size_t counted; /* its part of `unfinished` */

    /* One read can end one frame and start the next, each with descriptors. */
    int fds[2 * FRAME_FDS];
    size_t fd_count;
    bool fds_lost; /* from then on there is no telling which frame one belongs to */
};

static void close_fds(struct channel *channel)
{
    while (channel->fd_count > 0)
        close(channel->fds[--channel->fd_count]);
}

static void free_channel(uv_handle_t *handle)
{
    struct channel *channel = handle->data;
    close_fds(channel);
    close(channel->socket);
    free(channel->bytes.items);
    free(channel);
}

void channel_close(struct channel *channel)
{
    if (channel->is_closed)
        return;
    channel->is_closed = true;
    unfinished -= channel->counted;
    uv_close((uv_handle_t *)&channel->poll, free_channel);
    channel->events->closed(channel->owner);
}

/* Replies are few and small, so a client whose buffer is full has stopped reading them. */
bool channel_send(struct channel *channel, const Wire__Reply *reply)
{
    static uint8_t frame[FRAME_HEADER + FRAME_REPLY_LIMIT];
    size_t length = frame_pack(&reply->base, frame, sizeof frame);
    return frame_send(channel->socket, frame, length, NULL, 0) == (ssize_t)length;
}

bool channel_reply(struct channel *channel, Wire__Reply__Kind kind, const char *problem)
{
    Wire__Reply reply = WIRE__REPLY__INIT;
    reply.kind = kind;
    reply.problem = (char *)problem;
    channel->has_refused |= kind == WIRE__REPLY__KIND__REFUSED;
    return channel_send(channel, &reply);
}

void channel_refuse(struct channel *channel, const char *problem)
{
    channel_reply(channel, WIRE__REPLY__KIND__REFUSED, problem);
    channel_close(channel);
}

static void refuse(struct channel *channel, const char *reason)
{
    struct error line;
    error_set(&line, "the daemon refused a message: %s", reason);
    channel_refuse(channel, line.text);
}

bool channel_has_refused(const struct channel *channel)
{
    return channel->has_refused;
}

bool channel_has_lost_fds(const struct channel *channel)
{
    return channel->fds_lost;
}

int channel_socket(const struct channel *channel)
{
    return channel->socket;
}

int channel_take_fd(struct channel *channel)
{
    if (channel->fd_count == 0)
        return -1;
    int fd = channel->fds[0];
    memmove(channel->fds, channel->fds + 1, --channel->fd_count * sizeof(int));
    return fd;
}

static void keep_fds(struct channel *channel, const int *fds, int count)
{
    if (count < 0 || channel->fd_count + (size_t)count > LENGTH(channel->fds)) {
        channel->fds_lost = true;
        close_fds(channel);
    }
    for (int i = 0; i < count; i++) {
        if (channel->fds_lost)
            close(fds[i]);
        else
            channel->fds[channel->fd_count++] = fds[i];
    }
}

/* A batch has some forty columns. Most are unpacked into this, with no call to malloc. */
struct scratch {
    size_t used;
    size_t asked; /* in all, freed or not: a message that repeats a part has it copied each time */
    _Alignas(16) char bytes[SCRATCH_ROOM];
};

static void *take_scratch(void *data, size_t size)
{
    struct scratch *scratch = data;
    if ((scratch->asked += size) > MOST_UNPACKED)
        return NULL;
    if (size >= SCRATCH_ROOM - scratch->used)
        return malloc(size);
    void *taken = scratch->bytes + scratch->used;
    scratch->used += roundup(size, 16);
    return taken;
}

static void return_scratch(void *data, void *taken)
{
    const struct scratch *scratch = data;
    if ((uintptr_t)taken - (uintptr_t)scratch->bytes >= SCRATCH_ROOM)
        free(taken);
}

static int handle_frame(struct channel *channel, const uint8_t *message, size_t size,
                        struct error *error)
{
    const ProtobufCMessageDescriptor *kind = channel->events->kind;
    struct scratch scratch;
    scratch.used = scratch.asked = 0;
    ProtobufCAllocator allocator = {take_scratch, return_scratch, &scratch};
    ProtobufCMessage *request = protobuf_c_message_unpack(kind, &allocator, size, message);
    if (!request && scratch.asked > MOST_UNPACKED)
        return error_set(error, "it unpacks to more than %zu MiB", MOST_UNPACKED >> 20);
    if (!request)
        return error_set(error, "it is not a perfd request");
    size_t offset = protobuf_c_message_descriptor_get_field_by_name(kind, "protocol")->offset;
    uint32_t protocol = *(uint32_t *)((char *)request + offset);
    int result = protocol >= 1 && protocol <= PROTOCOL_VERSION
                     ? channel->events->request(channel->owner, request, error)
                     : error_set(error, "it has protocol version %u; this daemon knows 1 to %d",
                                 protocol, PROTOCOL_VERSION);
    protobuf_c_message_free_unpacked(request, &allocator);
    return result;
}

static void handle_frames(struct channel *channel)
{
    struct error error;
    size_t used = 0;
    while (!channel->is_closed) {
        const uint8_t *frame = channel->bytes.items + used;
        ssize_t length = frame_length(frame, channel->bytes.count - used);
        if (length > (ssize_t)(FRAME_HEADER + channel->events->limit))
            length = -1;
        if (length == 0 || length > (ssize_t)(channel->bytes.count - used))
            break;
        if (length < 0)
            error_set(&error, "it is longer than the limit of %zu bytes", channel->events->limit);
        if (length < 0 || handle_frame(channel, frame + FRAME_HEADER, (size_t)length - FRAME_HEADER,
                                       &error) < 0) {
            refuse(channel, error.text);
            return;
        }
        used += (size_t)length;
    }
    channel->bytes.count -= used;
    memmove(channel->bytes.items, channel->bytes.items + used, channel->bytes.count);
}

static void move_buffer(buffer *to, buffer *from)
{
    free(to->items);
    *to = *from;
    *from = (buffer){0};
}

static void count_unfinished(struct channel *channel)
{
    unfinished += channel->bytes.capacity - channel->counted;
    channel->counted = channel->bytes.capacity;
    if (channel->counted > 0 && unfinished > MOST_UNFINISHED) {
        struct error reason;
        error_set(&reason, "unfinished messages already take %zu MiB", MOST_UNFINISHED >> 20);
        refuse(channel, reason.text);
    }
}

static void read_up_to(struct channel *channel, int reads)
{
    if (channel->is_reading)
        return;
    channel->is_reading = true;
    if (channel->bytes.count == 0)
        move_buffer(&channel->bytes, &spare);
    while (reads-- > 0 && !channel->is_closed) {
        int fds[FRAME_FDS], fd_count;
        array_reserve(&channel->bytes, channel->bytes.count + READ_ROOM);
        ssize_t length =
            frame_receive(channel->socket, channel->bytes.items + channel->bytes.count,
                          channel->bytes.capacity - channel->bytes.count, fds, &fd_count);
        if (length < 0 && errno == EAGAIN)
            break;
        keep_fds(channel, fds, fd_count);
        if (length <= 0) {
            channel_close(channel);
            break;
        }
        channel->bytes.count += (size_t)length;
        handle_frames(channel);
    }
    if (channel->bytes.count == 0)
        move_buffer(&spare, &channel->bytes);
    if (!channel->is_closed)
        count_unfinished(channel);
    channel->is_reading = false;
}

void channel_drain(struct channel *channel)
{
    read_up_to(channel, READS_PER_DRAIN);
}

/* libuv stops watching a socket that reports an error, as one does whose client left a reply
 * unread. What the client sent before that still counts. */
static void on_readable(uv_poll_t *poll, int status, int events)
{
    (void)events;
    struct channel *channel = poll->data;
    read_up_to(channel, status < 0 ? READS_PER_DRAIN : READS_PER_TURN);
    if (status < 0)
        channel_close(channel);
}

struct channel *channel_create(uv_loop_t *loop, int socket, const struct channel_events *events,
                               void *owner)
{
    AUTO_FREE struct channel *channel = must_calloc(1, sizeof *channel);
    if (uv_poll_init(loop, &channel->poll, socket) < 0) {
        close(socket);
        return NULL;
    }
    channel->poll.data = channel;
    channel->socket = socket;
    channel->events = events;
    channel->owner = owner;
    uv_poll_start(&channel->poll, UV_READABLE, on_readable);
    return TAKE(channel);
}
