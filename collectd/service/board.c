#include "collectd/service/board.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "proto/clock.h"
#include "support/cleanup.h"
#include "support/proc.h"
#include "support/utf8.h"

#define PATIENCE_MS 5000

struct notice {
    pid_t pid;
    uint64_t token;
    int64_t owed_since; /* the first question that it has not answered; 0 if there is none */
    ARRAY(struct shown_run) runs;
    uint32_t left_out;
};

static void clear_runs(struct notice *notice)
{
    for (size_t i = 0; i < notice->runs.count; i++) {
        struct shown_run *run = &notice->runs.items[i];
        for (size_t event = 0; event < run->counts.count; event++)
            free(run->counts.items[event].event);
        free(run->counts.items);
        free(run->job);
        free(run->key);
        free(run->program);
    }
    free(notice->runs.items);
}

static struct notice *notice_of(struct board *board, const struct member *collector)
{
    for (size_t i = 0; i < board->notices.count; i++) {
        struct notice *notice = board->notices.items[i];
        if (notice->pid == collector->pid && notice->token == collector->token)
            return notice;
    }
    struct notice *notice = must_calloc(1, sizeof *notice);
    *notice = (struct notice){.pid = collector->pid, .token = collector->token};
    return *array_push(&board->notices) = notice;
}

void board_ask(struct board *board, const struct roster *roster)
{
    const struct member *member;
    TAILQ_FOREACH (member, &roster->members, link) {
        if (member->role != ROLE_COLLECTOR || !proc_is(member->pid, member->token))
            continue;
        struct notice *notice = notice_of(board, member);
        notice->owed_since = notice->owed_since ? notice->owed_since : clock_ms();
        kill(member->pid, FIGURES_SIGNAL);
    }
}

bool board_is_fresh(const struct board *board)
{
    for (size_t i = 0; i < board->notices.count; i++) {
        if (board->notices.items[i]->owed_since)
            return false;
    }
    return true;
}

static int check_run(const Wire__Headline *run, struct error *error)
{
    if (run->n_value != run->n_figure || run->n_count != run->n_event ||
        run->n_estimated != run->n_event)
        return error_set(error, "a run's columns differ in length");
    if (run->n_event > FIGURES_EVENTS)
        return error_set(error, "a run has more than %d events", FIGURES_EVENTS);
    size_t longest = MAX(MAX(strlen(run->job), strlen(run->run_key)), strlen(run->program));
    for (size_t i = 0; i < run->n_event; i++)
        longest = MAX(longest, strlen(run->event[i]));
    if (longest > FIGURES_TEXT_LIMIT)
        return error_set(error, "a run has a name of more than %d bytes", FIGURES_TEXT_LIMIT);
    return 0;
}

static struct shown_count *find_count(const struct shown_run *run, const char *event)
{
    for (size_t i = 0; i < run->counts.count; i++) {
        if (strcmp(run->counts.items[i].event, event) == 0)
            return &run->counts.items[i];
    }
    return NULL;
}

static struct shown_run read_run(const Wire__Headline *told, const struct member *collector)
{
    struct shown_run run = {
        .uid = collector->uid,
        .job = utf8_printable(told->job),
        .key = utf8_printable(told->run_key),
        .program = utf8_printable(told->program),
    };
    memcpy(run.slurm_job, collector->serves, sizeof run.slurm_job);
    for (size_t i = 0; i < FIGURE_KINDS; i++)
        run.figures[i] = NAN;
    for (size_t i = 0; i < told->n_figure; i++) {
        double value = told->value[i];
        if ((size_t)told->figure[i] < FIGURE_KINDS && value >= 0 && value <= 0x1p64)
            run.figures[told->figure[i]] = value;
    }
    for (size_t i = 0; i < told->n_event; i++) {
        AUTO_FREE char *event = utf8_printable(told->event[i]);
        if (!find_count(&run, event))
            *array_push(&run.counts) =
                (struct shown_count){TAKE(event), told->count[i], told->estimated[i]};
    }
    return run;
}

static bool is_alike(const struct shown_run *a, const struct shown_run *b)
{
    return a->uid == b->uid && strcmp(a->key, b->key) == 0 && strcmp(a->job, b->job) == 0 &&
           strcmp(a->slurm_job, b->slurm_job) == 0 && strcmp(a->program, b->program) == 0;
}

/* An estimate can fall a little, and Prometheus would take that for a new start from 0. */
static void keep_from_falling(struct shown_run *run, const struct shown_run *before)
{
    if (!is_alike(run, before) || run->figures[FIGURE(START)] != before->figures[FIGURE(START)])
        return;
    if (run->figures[FIGURE(MPI_S)] < before->figures[FIGURE(MPI_S)])
        run->figures[FIGURE(MPI_S)] = before->figures[FIGURE(MPI_S)];
    for (size_t i = 0; i < run->counts.count; i++) {
        struct shown_count *count = &run->counts.items[i];
        const struct shown_count *earlier = find_count(before, count->event);
        if (earlier)
            count->value = MAX(count->value, earlier->value);
    }
}

int board_take(struct board *board, const struct member *collector, const Wire__Figures *figures,
               struct error *error)
{
    if (figures->n_runs > FIGURES_RUNS)
        return error_set(error, "it has more than %d runs", FIGURES_RUNS);
    for (size_t i = 0; i < figures->n_runs; i++) {
        if (check_run(figures->runs[i], error) < 0)
            return -1;
    }
    struct notice *notice = notice_of(board, collector), before = *notice;
    *notice = (struct notice){before.pid, before.token, .left_out = figures->left_out};
    for (size_t i = 0; i < figures->n_runs; i++) {
        struct shown_run run = read_run(figures->runs[i], collector);
        for (size_t earlier = 0; earlier < before.runs.count; earlier++)
            keep_from_falling(&run, &before.runs.items[earlier]);
        *array_push(&notice->runs) = run;
    }
    clear_runs(&before);
    return 0;
}

/* node_exporter refuses a series that comes twice. */
static bool has_room(const struct board_view *view, const struct shown_run *run)
{
    if (view->count == BOARD_RUNS)
        return false;
    size_t users_own = 0;
    for (size_t i = 0; i < view->count; i++) {
        if (is_alike(view->runs[i], run))
            return false;
        users_own += view->runs[i]->uid == run->uid;
    }
    return users_own < BOARD_RUNS_PER_USER;
}

static void show(struct board_view *view, const struct notice *notice)
{
    if (notice->owed_since && clock_ms() - notice->owed_since > PATIENCE_MS) {
        view->silent++;
        return;
    }
    view->left_out += notice->left_out;
    for (size_t i = 0; i < notice->runs.count; i++) {
        if (has_room(view, &notice->runs.items[i]))
            view->runs[view->count++] = &notice->runs.items[i];
        else
            view->left_out++;
    }
}

static void destroy_notice(struct notice *notice)
{
    clear_runs(notice);
    free(notice);
}

void board_look(struct board *board, const struct roster *roster, struct board_view *view)
{
    *view = (struct board_view){0};
    size_t kept = 0;
    for (size_t i = 0; i < board->notices.count; i++) {
        struct notice *notice = board->notices.items[i];
        if (roster_collector(roster, notice->pid, notice->token)) {
            board->notices.items[kept++] = notice;
            show(view, notice);
        } else {
            destroy_notice(notice);
        }
    }
    board->notices.count = kept;
}

void board_clear(struct board *board)
{
    for (size_t i = 0; i < board->notices.count; i++)
        destroy_notice(board->notices.items[i]);
    free(board->notices.items);
    *board = (struct board){0};
}
