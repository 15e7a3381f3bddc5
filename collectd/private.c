#include "collectd/private.h"

#include <fcntl.h>
#include <malloc.h>
#include <sqlite3.h>
#include <sys/stat.h>

#include "client-lib/endpoint.h"
#include "collectd/collector.h"
#include "collectd/daemon.h"
#include "collectd/listener.h"
#include "proto/figures.h"
#include "sql/publish.h"
#include "support/alloc.h"
#include "support/cleanup.h"
#include "support/perf_event.h"
#include "support/say.h"
#include "support/text.h"

#define LINGER_MS 500      /* for the next program of a job script */
#define TERM_GRACE_MS 5000 /* for ranks that got the same signal to end */
#define LOCK_WAIT_MS 100
#define USUAL_DESCRIPTORS 1024
#define HEAP_STEP (1 << 20)

struct server {
    uv_loop_t *loop;
    struct collector *collector;
    const char *name, *service_socket;
    char *runtime;
    int directory;
    ino_t socket_inode;
    struct listener listener;
    uv_timer_t linger, grace;
    uv_signal_t term, question;
    uv_work_t leftovers;
    bool is_terminating, is_leaving;
};

static void adopt(void *owner, int socket)
{
    struct server *server = owner;
    collector_adopt(server->collector, socket);
}

static ino_t inode_of_socket(const struct server *server)
{
    struct stat status;
    return fstatat(server->directory, server->name, &status, 0) == 0 ? status.st_ino : 0;
}

/* With the directory's lock held. The loop ends when the runs' last work is done. */
static void leave(struct server *server)
{
    server->is_leaving = true;
    if (inode_of_socket(server) == server->socket_inode)
        unlinkat(server->directory, server->name, 0);
    listener_close(&server->listener);
    uv_close((uv_handle_t *)&server->linger, NULL);
    uv_close((uv_handle_t *)&server->grace, NULL);
    uv_unref((uv_handle_t *)&server->term);
}

static void on_linger_over(uv_timer_t *timer)
{
    struct server *server = timer->data;
    endpoint_lock(server->directory, LOCK_WAIT_MS);
    listener_accept(&server->listener);
    if (collector_is_idle(server->collector))
        leave(server);
    endpoint_unlock(server->directory);
}

static void on_change(void *owner)
{
    struct server *server = owner;
    if (server->is_leaving)
        return;
    if (collector_is_idle(server->collector))
        uv_timer_start(&server->linger, on_linger_over, server->is_terminating ? 0 : LINGER_MS, 0);
    else
        uv_timer_stop(&server->linger);
}

/* Ranks that go on start another collector. */
static void on_grace_over(uv_timer_t *timer)
{
    struct server *server = timer->data;
    endpoint_lock(server->directory, LOCK_WAIT_MS);
    listener_accept(&server->listener);
    leave(server);
    endpoint_unlock(server->directory);
    collector_abandon(server->collector);
}

static void on_term(uv_signal_t *signal, int number)
{
    (void)number;
    struct server *server = signal->data;
    if (server->is_leaving || server->is_terminating)
        return;
    server->is_terminating = true;
    collector_publish(server->collector);
    uv_timer_start(&server->grace, on_grace_over, TERM_GRACE_MS, 0);
    on_change(server);
}

static void on_question(uv_signal_t *signal, int number)
{
    (void)number;
    const struct server *server = signal->data;
    collector_send_figures(server->collector, server->service_socket);
}

/* Nobody is there to tell of a failure; the files stay for the next try. */
static void publish_all_leftovers(uv_work_t *work)
{
    const struct server *server = work->data;
    struct error ignored;
    publish_leftovers(server->runtime, NULL, &ignored);
}

static void start_watching(struct server *server)
{
    uv_timer_init(server->loop, &server->linger);
    uv_timer_init(server->loop, &server->grace);
    uv_signal_init(server->loop, &server->term);
    server->linger.data = server->grace.data = server->term.data = server->leftovers.data = server;
    uv_signal_start(&server->term, on_term, SIGTERM);
    if (server->service_socket) {
        uv_signal_init(server->loop, &server->question);
        server->question.data = server;
        uv_signal_start(&server->question, on_question, FIGURES_SIGNAL);
        uv_unref((uv_handle_t *)&server->question);
    }
    daemon_accept_sigterm();
}

/* Most collectors live for seconds, so what they pay as they grow is much of their cost. */
static void prepare_to_grow(int any_fd)
{
    /* Once there are threads, the kernel stalls for milliseconds to enlarge the table. */
    close(fcntl(any_fd, F_DUPFD_CLOEXEC, USUAL_DESCRIPTORS - 1));
    /* A thread's heap would otherwise grow, and shrink after each save, a page at a time. */
    mallopt(M_TOP_PAD, HEAP_STEP);
    /* The one takes a lock for each allocation; the other fills 20 pages for each sort. */
    sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
    sqlite3_config(SQLITE_CONFIG_PAGECACHE, NULL, 0, 0);
}

int private_serve(int listener, const char *socket_path, const char *service_socket)
{
    daemon_settle(listener);
    prepare_to_grow(listener);
    perf_events_are_forbidden(); /* so that asking for one cannot kill us */
    struct server server = {.loop = uv_default_loop(), .service_socket = service_socket};
    server.name = text_basename(socket_path);
    AUTO_FREE char *runtime = server.runtime = must_directory_of(socket_path);
    AUTO_CLOSE int directory = server.directory = open(runtime, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (!server.loop || directory < 0 ||
        !listener_start(&server.listener, server.loop, listener, adopt, &server)) {
        say("perfd", "--collect is for perfd-wrap, which passes the socket (see: perfd --help)");
        return EXIT_FAILURE;
    }
    server.socket_inode = inode_of_socket(&server);
    server.collector = collector_create(server.loop, runtime, on_change, &server);
    start_watching(&server);
    uv_queue_work(server.loop, &server.leftovers, publish_all_leftovers, NULL);
    on_change(&server);

    uv_run(server.loop, UV_RUN_DEFAULT);
    collector_destroy(server.collector);
    return EXIT_SUCCESS;
}
