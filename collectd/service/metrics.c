#include "collectd/service/metrics.h"

#include <sys/param.h>

#include "client-lib/site.h"
#include "collectd/service/exposition.h"
#include "collectd/service/service.h"
#include "support/cleanup.h"
#include "support/proc.h"

/* For the collectors' answers, and for the changes that come together when a job starts or ends. */
#define GATHER_MS 1000

static uint64_t interval_ms(const struct service *service)
{
    return (uint64_t)(service->config.metrics_interval_s * 1000);
}

static void on_writing(uv_timer_t *timer)
{
    struct service *service = timer->data;
    struct board_view view;
    board_look(&service->metrics.board, &service->roster, &view);
    AUTO_FREE char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    if (!out)
        return;
    exposition_print(service, &view, out);
    if (fclose(out) == 0)
        textfile_write(&service->metrics.file, service->loop, text, size);
}

static void write_when_answered(struct service *service)
{
    if (board_is_fresh(&service->metrics.board))
        uv_timer_start(&service->metrics.writing, on_writing, 0, 0);
    else
        metrics_changed(service);
}

static void on_asking(uv_timer_t *timer)
{
    struct service *service = timer->data;
    board_ask(&service->metrics.board, &service->roster);
    write_when_answered(service);
}

void metrics_init(struct service *service)
{
    struct metrics *metrics = &service->metrics;
    uv_timer_init(service->loop, &metrics->asking);
    uv_timer_init(service->loop, &metrics->writing);
    metrics->asking.data = metrics->writing.data = service;
}

void metrics_configure(struct service *service)
{
    struct metrics *metrics = &service->metrics;
    const char *setting = service->kind == SERVICE_SITE ? service->config.metrics_file : NULL;
    AUTO_FREE char *path = setting ? site_expand(setting) : NULL;
    textfile_move(&metrics->file, path);
    if (path) {
        uv_timer_start(&metrics->asking, on_asking, 0, interval_ms(service));
    } else {
        uv_timer_stop(&metrics->asking);
        uv_timer_stop(&metrics->writing);
        board_clear(&metrics->board);
    }
}

void metrics_changed(struct service *service)
{
    struct metrics *metrics = &service->metrics;
    if (metrics->file.path && !uv_is_active((uv_handle_t *)&metrics->writing))
        uv_timer_start(&metrics->writing, on_writing, MIN(GATHER_MS, interval_ms(service) / 2), 0);
}

int metrics_take(struct service *service, const struct caller *caller, const Wire__Figures *figures,
                 struct error *error)
{
    struct board *board = &service->metrics.board;
    const struct member *collector =
        roster_collector(&service->roster, caller->pid, proc_token(caller->pid));
    if (!collector && proc_alive(caller->pid))
        return error_set(error, "only a collector that the service has started sends figures");
    if (!collector || !service->metrics.file.path)
        return 0;
    /* Answers that nobody asked for cause no writes. */
    bool was_fresh = board_is_fresh(board);
    if (board_take(board, collector, figures, error) < 0)
        return -1;
    if (!was_fresh)
        write_when_answered(service);
    return 0;
}
