#include "collectd/service/textfile.h"

#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/sendfile.h>
#include <sys/socket.h>
#include <sys/stat.h>

#include "collectd/daemon.h"
#include "collectd/service/child.h"
#include "collectd/service/log.h"
#include "collectd/service/state_file.h"
#include "proto/clock.h"
#include "proto/frame.h"
#include "support/alloc.h"
#include "support/cleanup.h"
#include "support/hash.h"
#include "support/text.h"

#define SLOW_MS 5000
#define FINISH_WAIT_MS 1000
#define MOST_AT_ONCE (1 << 30)

/* Each text goes over it as a memfd, and an errno or 0 comes back. */
struct writer_link {
    uv_poll_t poll;
    int socket;
};

/* The directory is often node_exporter's user's, so nothing that is there already is opened. */
static int replace(const char *path, const char *copy, int text)
{
    unlink(copy);
    AUTO_CLOSE int fd = open(copy, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0644);
    if (fd < 0)
        return -1;
    off_t offset = 0;
    for (ssize_t sent; (sent = sendfile(fd, text, &offset, MOST_AT_ONCE)) != 0;) {
        if (sent < 0)
            return -1;
    }
    return close(take_fd(&fd)) < 0 ? -1 : rename(copy, path);
}

/* Returns errno or 0. An old file must not stay, and its room may be all that a full disk lacks. */
static int update(const char *path, const char *copy, int text)
{
    if (replace(path, copy, text) == 0)
        return 0;
    unlink(path);
    int fault = replace(path, copy, text) < 0 ? errno : 0;
    unlink(copy);
    return fault;
}

/* Returns -1 once the service has closed its end. */
static int next_text(int socket)
{
    int fds[FRAME_FDS], count;
    TEMP_FAILURE_RETRY(poll(&(struct pollfd){.fd = socket, .events = POLLIN}, 1, -1));
    return frame_receive(socket, &(char){0}, 1, fds, &count) == 1 && count == 1 ? fds[0] : -1;
}

static _Noreturn void become_writer(const char *path, int socket)
{
    prctl(PR_SET_NAME, "perfd-metrics");
    daemon_close_above(STDERR_FILENO, socket);
    umask(022);
    /* The last service's writer may have yet to remove the file, and must not remove ours. */
    struct error ignored;
    AUTO_FREE char *lock = must_format("metrics-%016" PRIx64 ".lock", hash_text(HASH_START, path));
    state_file_lock(lock, NULL, &ignored);

    const char *name = text_basename(path);
    AUTO_FREE char *copy = must_format("%.*s.%s.part", (int)(name - path), path, name);
    for (int text; (text = next_text(socket)) >= 0; close(text)) {
        int fault = update(path, copy, text);
        send(socket, &fault, sizeof fault, MSG_NOSIGNAL);
    }
    unlink(path);
    _exit(EXIT_SUCCESS);
}

static void note_failure(struct textfile *file, const char *reason)
{
    file->failures++;
    if (!file->is_failing)
        log_line(LOG_ERR, "cannot write the metrics file %s: %s", file->path, reason);
    file->is_failing = true;
}

static void free_link(uv_handle_t *handle)
{
    struct writer_link *link = (struct writer_link *)handle;
    close(link->socket);
    free(link);
}

static void dismiss_writer(struct textfile *file)
{
    if (file->writer)
        uv_close((uv_handle_t *)TAKE(file->writer), free_link);
    file->busy_since = 0;
}

static void on_answer(uv_poll_t *poll, int status, int events)
{
    (void)status, (void)events;
    struct textfile *file = poll->data;
    bool was_slow = clock_ms() - file->busy_since > SLOW_MS;
    int fault;
    file->busy_since = 0;
    if (recv(file->writer->socket, &fault, sizeof fault, MSG_DONTWAIT) != sizeof fault) {
        dismiss_writer(file);
        note_failure(file, "the process that writes it has died");
    } else if (fault == EROFS) {
        note_failure(file, "Read-only file system; perfd.service may need ReadWritePaths=");
    } else if (fault) {
        note_failure(file, strerror(fault));
    } else if (file->is_failing && !was_slow) {
        log_line(LOG_NOTICE, "the metrics file %s is written again", file->path);
        file->is_failing = false;
    }
}

static int start_writer(struct textfile *file, uv_loop_t *loop)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) < 0)
        return -1;
    AUTO_CLOSE int ours = ends[0];
    AUTO_CLOSE int theirs = ends[1];
    pid_t pid = child_fork();
    if (pid == 0) {
        close(ours);
        become_writer(file->path, theirs);
    }
    AUTO_FREE struct writer_link *link = must_calloc(1, sizeof *link);
    if (pid < 0 || uv_poll_init(loop, &link->poll, ours) < 0)
        return -1;
    link->socket = take_fd(&ours);
    link->poll.data = file;
    uv_poll_start(&link->poll, UV_READABLE, on_answer);
    file->writer = TAKE(link);
    return 0;
}

void textfile_write(struct textfile *file, uv_loop_t *loop, const char *text, size_t size)
{
    if (file->busy_since) {
        if (clock_ms() - file->busy_since > SLOW_MS)
            note_failure(file, "a write takes more than 5 s");
        return;
    }
    AUTO_CLOSE int memory = -1;
    if ((!file->writer && start_writer(file, loop) < 0) ||
        (memory = memfd_create("metrics", MFD_CLOEXEC)) < 0 ||
        write(memory, text, size) != (ssize_t)size ||
        frame_send(file->writer->socket, "", 1, &memory, 1) != 1) {
        note_failure(file, strerror(errno));
        dismiss_writer(file);
        return;
    }
    file->busy_since = clock_ms();
}

void textfile_move(struct textfile *file, const char *path)
{
    if (file->path && path && strcmp(file->path, path) == 0)
        return;
    dismiss_writer(file);
    free(file->path);
    file->path = path ? must_strdup(path) : NULL;
    file->is_failing = false;
}

void textfile_finish(struct textfile *file)
{
    if (!file->writer)
        return;
    shutdown(file->writer->socket, SHUT_WR);
    poll(&(struct pollfd){.fd = file->writer->socket, .events = POLLRDHUP}, 1, FINISH_WAIT_MS);
}
