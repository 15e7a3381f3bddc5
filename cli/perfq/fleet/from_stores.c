#include <math.h>
#include <time.h>

#include "cli/perfq/context.h"
#include "cli/perfq/fleet/fleet.h"
#include "cli/perfq/fleet/stores.h"
#include "cli/perfq/index/store_walk.h"
#include "client-lib/site.h"
#include "support/hash.h"
#include "support/progress.h"

#define DAYS_IN_WEEK 7

struct gathering {
    struct fleet *fleet;
    struct map places;         /* of the groups, by name */
    ARRAY(uint64_t) last_jobs; /* that each group has counted */
    size_t seen, running;
};

static struct fleet_sums *count_run(struct gathering *gathering, const char *name,
                                    const struct run *run)
{
    struct fleet *fleet = gathering->fleet;
    uint64_t key = hash_text(HASH_START, name);
    const void *place = map_get(&gathering->places, key);
    if (!place) {
        place = must_put(&gathering->places, key, map_value_of((int)fleet->groups.count));
        array_push(&fleet->groups)->name = must_strdup(name);
        *array_push(&gathering->last_jobs) = 0;
    }
    struct fleet_sums *sums = &fleet->groups.items[map_int_of(place)];
    uint64_t *last_job = &gathering->last_jobs.items[map_int_of(place)];
    uint64_t job = hash_text(hash_text(HASH_START, run->user), run->job);
    sums->jobs += job != *last_job;
    sums->runs++;
    *last_job = job;
    return sums;
}

/* For so many nodes, whose average rank had these times. */
static void add_times(struct fleet_sums *sums, const struct fleet_figures *figures, double nodes,
                      double run_s, double mpi_s)
{
    if (!isnan(figures->elapsed_s)) {
        sums->timed_runs++;
        sums->elapsed_s += figures->elapsed_s;
        sums->node_s += nodes * figures->elapsed_s;
    }
    if (isnan(run_s))
        return;
    sums->run_s += nodes * run_s;
    sums->mpi_s += nodes * mpi_s;
    sums->imbalance_s += nodes * figures->imbalance_s;
    sums->balanced_s += nodes * run_s * figures->load_balance;
}

static void add_nodes(struct gathering *gathering, const struct run *run,
                      const struct fleet_figures *figures)
{
    for (size_t i = 0; i < figures->nodes.count; i++) {
        const struct fleet_node *node = &figures->nodes.items[i];
        struct fleet_sums *sums = count_run(gathering, node->name, run);
        add_times(sums, figures, 1, node->run_s, node->mpi_s);
        if (!isnan(node->ratio)) {
            sums->compared_runs++;
            sums->ratios += node->ratio;
        }
        if (node->is_slow) {
            sums->slow_runs++;
            sums->last_slow = fmax(sums->last_slow, run->start);
        }
    }
}

/* In local time. Weeks start on Monday. */
static const char *name_period(enum fleet_by by, double start, struct spelling *room)
{
    struct tm day = {0};
    localtime_r(&(time_t){fabs(start) < 1e15 ? (time_t)start : 0}, &day);
    if (by == FLEET_BY_WEEK)
        day.tm_mday -= (day.tm_wday + DAYS_IN_WEEK - 1) % DAYS_IN_WEEK;
    if (by == FLEET_BY_MONTH)
        day.tm_mday = 1;
    timegm(&day);
    strftime(room->text, sizeof room->text, "%F", &day);
    return room->text;
}

static bool wants_figures(const struct run *run, void *context)
{
    const struct gathering *gathering = context;
    return !run_is_running(run) && run_filter_passes(&gathering->fleet->filter, run);
}

static int add_run(const struct run *run, const struct fleet_figures *figures, void *context)
{
    struct gathering *gathering = context;
    enum fleet_by by = gathering->fleet->by;
    gathering->seen++;
    if (!run_filter_passes(&gathering->fleet->filter, run))
        return 0;
    gathering->running += run_is_running(run);
    if (run_is_running(run) || figures->nodes.count == 0)
        return 0;
    if (by == FLEET_BY_NODE) {
        add_nodes(gathering, run, figures);
        return 0;
    }
    struct spelling room;
    const char *name = by == FLEET_BY_PROGRAM ? run->program
                       : by == FLEET_BY_USER  ? run->user
                                              : name_period(by, run->start, &room);
    add_times(count_run(gathering, name, run), figures, (double)figures->nodes.count,
              figures->run_s, figures->mpi_s);
    return 0;
}

static int find_stores(struct texts *stores, struct fleet *fleet, struct request *request)
{
    const char *setting = context_store_pattern(request->options.store);
    if (!setting) {
        if (request_open_store(request) < 0)
            return -1;
        texts_add(stores, "%s", request->store);
        fleet->source = must_strdup(request->store);
        return 0;
    }
    AUTO_FREE char *own = site_expand(setting);
    context_refresh(own);
    size_t closed = stores_find(stores, setting);
    fleet->source =
        must_format("%zu store%s at %s", stores->count, plural((int64_t)stores->count), setting);
    if (closed > 0)
        texts_add(&request->notes, "left out %zu store%s that you may not read", closed,
                  plural((int64_t)closed));
    return 0;
}

int fleet_read_stores(struct fleet *fleet, struct request *request)
{
    AUTO_TEXTS struct texts stores = {0};
    if (find_stores(&stores, fleet, request) < 0)
        return -1;
    struct gathering gathering = {.fleet = fleet};
    struct store_walk walk = {wants_figures, add_run, &gathering, &request->warnings, 0};
    AUTO_PROGRESS struct progress step =
        stores.count > 1 ? progress_begin("Reading stores", stores.count) : (struct progress){0};
    for (size_t i = 0; i < stores.count; i++) {
        store_walk(&walk, stores.items[i]);
        progress_advance(&step, 1);
    }
    store_walk_finish(&walk);
    map_clear(&gathering.places);
    free(gathering.last_jobs.items);

    if (gathering.running > 0)
        texts_add(&request->notes, "left out %zu run%s still running", gathering.running,
                  gathering.running == 1 ? " that is" : "s that are");
    if (gathering.seen == 0 && request->warnings.count > 0)
        return error_set(&request->error, "no job in %s can be read", fleet->source);
    return 0;
}
