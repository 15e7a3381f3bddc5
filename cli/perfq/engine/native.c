#include "cli/perfq/engine/native.h"

#include <netdb.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>
#include <sys/socket.h>

#include "cli/perfq/engine/exception.h"
#include "cli/perfq/engine/wire.h"
#include "support/cleanup.h"

/* A server speaks the revision of its client. This is the last without optional fields. */
#define REVISION 54031
#define STAGE_COMPLETE 2

enum packet {
    HELLO = 0,
    CLIENT_QUERY = 1,
    CLIENT_DATA = 2,
    SERVER_DATA = 1,
    SERVER_EXCEPTION = 2,
    SERVER_PROGRESS = 3,
    SERVER_END = 5,
    SERVER_PROFILE = 6,
};

struct native {
    FILE *stream; /* for reading; after a failure, all that is read is 0 */
    char *name;
    char text[LONGEST_EXCEPTION + 1]; /* the start of the last one that was read */
};

static uint64_t get_length(struct native *native)
{
    uint64_t length = 0;
    for (int shift = 0, byte = 0x80; shift < 64 && byte & 0x80; shift += 7) {
        byte = getc(native->stream);
        byte = byte == EOF ? 0 : byte;
        length |= (uint64_t)(byte & 0x7F) << shift;
    }
    return length;
}

static bool is_cut(const struct native *native)
{
    return feof(native->stream) || ferror(native->stream);
}

static void get_bytes(struct native *native, uint64_t size)
{
    memset(native->text, 0, sizeof native->text);
    for (uint64_t i = 0; i < size && !is_cut(native); i++) {
        int byte = getc(native->stream);
        if (i < LONGEST_EXCEPTION)
            native->text[i] = (char)byte;
    }
}

/* Passes over a field for each letter: t is a text, n a number, and a digit so many bytes. */
static void skip(struct native *native, const char *fields)
{
    for (; *fields; fields++) {
        uint64_t size = strchr("nt", *fields) ? get_length(native) : (uint64_t)(*fields - '0');
        if (*fields != 'n')
            get_bytes(native, size);
    }
}

static void get_block(struct native *native, int64_t *number)
{
    skip(native, "tn1n4n");
    uint64_t columns = get_length(native), rows = get_length(native);
    if (columns > 0)
        skip(native, "tt");
    if (rows > 0) {
        get_bytes(native, sizeof *number);
        memcpy(number, native->text, sizeof *number);
    }
}

static int await(struct native *native, enum packet last, int64_t *number, struct error *error)
{
    for (;;) {
        uint64_t packet = get_length(native);
        if (is_cut(native))
            return error_set(error, "no answer from the server at %s", native->name);
        if (packet == last)
            return 0;
        if (packet == SERVER_EXCEPTION) {
            skip(native, "4tt");
            return exception_tell(native->name, native->text, strlen(native->text), error);
        }
        if (packet == SERVER_DATA)
            get_block(native, number);
        else if (packet == SERVER_PROGRESS || packet == SERVER_PROFILE)
            skip(native, packet == SERVER_PROGRESS ? "nnn" : "nnn1n1");
        else
            return error_set(error, "%s does not speak ClickHouse's plain protocol", native->name);
    }
}

/* Frees the bytes. */
static int send_all(struct native *native, struct bytes *bytes, struct error *error)
{
    AUTO_FREE char *items = bytes->items;
    if (send(fileno(native->stream), items, bytes->count, MSG_NOSIGNAL) != (ssize_t)bytes->count)
        return error_errno(error, "cannot write to the server at %s", native->name);
    return 0;
}

int native_run(struct native *native, const char *sql, int64_t *number, struct error *error)
{
    static const unsigned char no_data[] = {CLIENT_DATA, 0, 1, 0, 2, 255, 255, 255, 255, 0, 0, 0};
    struct bytes bytes = {0};
    wire_put_length(&bytes, CLIENT_QUERY);
    wire_put_text(&bytes, ""); /* its id */
    wire_put_text(&bytes, ""); /* the end of the settings */
    wire_put_length(&bytes, STAGE_COMPLETE);
    wire_put_length(&bytes, false); /* compression */
    wire_put_text(&bytes, sql);
    bytes_add(&bytes, no_data, sizeof no_data);
    *number = 0;
    return send_all(native, &bytes, error) < 0 ? -1 : await(native, SERVER_END, number, error);
}

static int log_in(struct native *native, const struct account *account, struct error *error)
{
    struct bytes bytes = {0};
    wire_put_length(&bytes, HELLO);
    wire_put_text(&bytes, "perfq");
    wire_put_length(&bytes, 1);
    wire_put_length(&bytes, 1);
    wire_put_length(&bytes, REVISION);
    wire_put_text(&bytes, "system");
    wire_put_text(&bytes, account->user ? account->user : "default");
    wire_put_text(&bytes, account->password ? account->password : "");
    if (send_all(native, &bytes, error) < 0 || await(native, HELLO, &(int64_t){0}, error) < 0)
        return -1;
    skip(native, "tnnn");
    return 0;
}

/* The limit on sending also holds for connect. */
static FILE *connect_to(const struct addrinfo *address, double timeout_s)
{
    const struct timeval to_send = {.tv_sec = (time_t)MIN(timeout_s, CONNECT_WAIT_S)};
    const struct timeval to_read = {.tv_sec = (time_t)timeout_s};
    int fd = socket(address->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
    FILE *stream = NULL;
    if (fd >= 0 && setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &to_send, sizeof to_send) == 0 &&
        setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &to_read, sizeof to_read) == 0 &&
        connect(fd, address->ai_addr, address->ai_addrlen) == 0)
        stream = fdopen(fd, "r");
    if (!stream)
        cleanup_close(&fd);
    return stream;
}

static int reach(struct native *native, const char *host, int port, double timeout_s,
                 struct error *error)
{
    AUTO_FREE char *service = must_format("%d", port);
    struct addrinfo *all;
    int result = getaddrinfo(host, service, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &all);
    if (result != 0)
        return error_set(error, "cannot find the server %s: %s", host, gai_strerror(result));
    for (const struct addrinfo *each = all; each && !native->stream; each = each->ai_next)
        native->stream = connect_to(each, timeout_s);
    errno = errno == EINPROGRESS ? ETIMEDOUT : errno;
    if (!native->stream)
        result = error_errno(error, "no answer from the server at %s", native->name);
    freeaddrinfo(all);
    return result;
}

struct native *native_open(const char *host, int port, const struct account *account,
                           struct error *error)
{
    struct native *native = must_calloc(1, sizeof *native);
    native->name = must_format("%s:%d", host, port);
    if (reach(native, host, port, account->timeout_s, error) == 0 &&
        log_in(native, account, error) == 0)
        return native;
    native_close(native);
    return NULL;
}

void native_close(struct native *native)
{
    if (!native)
        return;
    if (native->stream)
        fclose(native->stream);
    free(native->name);
    free(native);
}

const char *native_name(const struct native *native)
{
    return native->name;
}
