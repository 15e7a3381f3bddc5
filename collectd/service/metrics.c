#include "collectd/service/metrics.h"

#include <sys/param.h>

#include "client-lib/site.h"
#include "support/cleanup.h"
#include "support/proc.h"

/* For the collectors' answers, and for the changes that come together when a job starts or ends. */
#define GATHER_MS 1000

static uint64_t interval_ms(const struct metrics *metrics)
{
    return (uint64_t)(metrics->service.interval_s * 1000);
}

static void on_writing(uv_timer_t *timer)
{
    struct metrics *metrics = timer->data;
    struct board_view view;
    board_look(&metrics->board, metrics->service.roster, &view);
    AUTO_FREE char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    if (!out)
        return;
    metrics->service.write_failures = metrics->file.failures;
    exposition_print(&metrics->service, &view, out);
    if (fclose(out) == 0)
        textfile_write(&metrics->file, timer->loop, text, size);
}

static void write_when_answered(struct metrics *metrics)
{
    if (board_is_fresh(&metrics->board))
        uv_timer_start(&metrics->writing, on_writing, 0, 0);
    else
        metrics_changed(metrics);
}

static void on_asking(uv_timer_t *timer)
{
    struct metrics *metrics = timer->data;
    board_ask(&metrics->board, metrics->service.roster);
    write_when_answered(metrics);
}

void metrics_init(struct metrics *metrics, uv_loop_t *loop, struct exposed service)
{
    metrics->service = service;
    uv_timer_init(loop, &metrics->asking);
    uv_timer_init(loop, &metrics->writing);
    metrics->asking.data = metrics->writing.data = metrics;
}

void metrics_configure(struct metrics *metrics, const char *file, double interval_s)
{
    metrics->service.interval_s = interval_s;
    AUTO_FREE char *path = file ? site_expand(file) : NULL;
    textfile_move(&metrics->file, path);
    if (path) {
        uv_timer_start(&metrics->asking, on_asking, 0, interval_ms(metrics));
    } else {
        uv_timer_stop(&metrics->asking);
        uv_timer_stop(&metrics->writing);
        board_clear(&metrics->board);
    }
}

void metrics_changed(struct metrics *metrics)
{
    if (metrics->file.path && !uv_is_active((uv_handle_t *)&metrics->writing))
        uv_timer_start(&metrics->writing, on_writing, MIN(GATHER_MS, interval_ms(metrics) / 2), 0);
}

int metrics_take(struct metrics *metrics, const struct caller *caller, const Wire__Figures *figures,
                 struct error *error)
{
    struct board *board = &metrics->board;
    const struct member *collector =
        roster_collector(metrics->service.roster, caller->pid, proc_token(caller->pid));
    if (!collector && proc_alive(caller->pid))
        return error_set(error, "only a collector that the service has started sends figures");
    if (!collector || !metrics->file.path)
        return 0;
    /* Answers that nobody asked for cause no writes. */
    bool was_fresh = board_is_fresh(board);
    if (board_take(board, collector, figures, error) < 0)
        return -1;
    if (!was_fresh)
        write_when_answered(metrics);
    return 0;
}
