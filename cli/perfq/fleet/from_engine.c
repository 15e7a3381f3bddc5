/* The engine adds up what from_stores.c does. Its SQL suits ClickHouse 18.16 and the current one.
 */
#include <math.h>
#include <time.h>

#include "cli/perfq/engine/receipts.h"
#include "cli/perfq/fleet/fleet.h"
#include "sql/engine_sql.h"
#include "support/pattern.h"

#define DAY_S 86400
#define LAST_MOMENT 4e9 /* within the engine's dates */

/* The columns of the queries: those of fleet.sql, and the further ones of fleet-by-node.sql. */
#define TYPES "tiiidddddd"
#define NODE_TYPES TYPES "iidd"
enum {
    NAME,
    JOBS,
    RUNS,
    TIMED_RUNS,
    ELAPSED,
    NODE_SECONDS,
    RUN,
    MPI,
    IMBALANCE,
    BALANCED,
    COMPARED_RUNS,
    SLOW_RUNS,
    RATIOS,
    LAST_SLOW
};

struct matches {
    const char *pattern;
    struct texts quoted;
};

static int take_name(const struct wire_value *row, void *context, struct error *error)
{
    (void)error;
    struct matches *matches = context;
    if (pattern_matches(matches->pattern, row[0].text))
        *array_push(&matches->quoted) = wire_quote(row[0].text, '\'');
    return 0;
}

/* The engine's patterns are not the shell's, so it gets the names that match. */
static int add_names(struct texts *conditions, struct engine *engine, const char *column,
                     const char *pattern, struct error *error)
{
    if (!pattern)
        return 0;
    struct matches matches = {.pattern = pattern};
    AUTO_FREE char *sql = must_format("SELECT %s FROM runs GROUP BY %s", column, column);
    int result = engine_select(engine, sql, "t", take_name, &matches, error);
    AUTO_FREE char *list = texts_join(&matches.quoted, ", ", SIZE_MAX);
    if (matches.quoted.count > 0)
        texts_add(conditions, "%s IN (%s)", column, list);
    else
        texts_add(conditions, "ranks < 0");
    texts_clear(&matches.quoted);
    return result;
}

static char *condition_of(const struct run_filter *filter, struct engine *engine,
                          struct error *error)
{
    AUTO_TEXTS struct texts conditions = {0};
    texts_add(&conditions, "1 = 1");
    if (isfinite(filter->since))
        texts_add(&conditions, "start >= %.17e", filter->since);
    if (isfinite(filter->until))
        texts_add(&conditions, "start < %.17e", filter->until);
    if (add_names(&conditions, engine, "user", filter->user, error) < 0 ||
        add_names(&conditions, engine, "program", filter->program, error) < 0)
        return NULL;
    return texts_join(&conditions, " AND ", SIZE_MAX);
}

static long offset_at(time_t moment)
{
    struct tm local = {0};
    localtime_r(&moment, &local);
    return local.tm_gmtoff;
}

/* The first second after `before`, and at most `after`, that has another offset. */
static time_t find_change(time_t before, time_t after)
{
    while (after - before > 1) {
        time_t middle = before + (after - before) / 2;
        *(offset_at(middle) == offset_at(before) ? &before : &after) = middle;
    }
    return after;
}

/* The engine need not know the user's time zone, so it gets each change of the offset as a term. */
static int take_span(const struct wire_value *row, void *context, struct error *error)
{
    (void)error;
    struct texts *terms = context;
    time_t first = (time_t)fmin(fmax(row[0].real, 0), LAST_MOMENT);
    time_t last = (time_t)fmin(fmax(row[1].real, 0), LAST_MOMENT);
    texts_add(terms, "%ld", offset_at(first));
    for (time_t day = first; day < last; day += DAY_S) {
        long change = offset_at(day + DAY_S) - offset_at(day);
        if (change != 0)
            texts_add(terms, "%ld * (start >= %lld)", change,
                      (long long)find_change(day, day + DAY_S));
    }
    return 0;
}

static char *key_of(enum fleet_by by, struct engine *engine, struct error *error)
{
    static const char *const words[] = {
        [FLEET_BY_PROGRAM] = "program", [FLEET_BY_USER] = "user",
        [FLEET_BY_NODE] = "node",       [FLEET_BY_DAY] = "toDate",
        [FLEET_BY_WEEK] = "toMonday",   [FLEET_BY_MONTH] = "toStartOfMonth",
    };
    if (!fleet_is_period(by))
        return must_strdup(words[by]);
    AUTO_TEXTS struct texts terms = {0};
    texts_add(&terms, "toInt64(start)");
    if (engine_select(engine, "SELECT min(start), max(start) FROM runs", "dd", take_span, &terms,
                      error) < 0)
        return NULL;
    AUTO_FREE char *local = texts_join(&terms, " + ", SIZE_MAX);
    return must_format("%s(toDate(toUInt16(intDiv(%s, %d))))", words[by], local, DAY_S);
}

static int take_sums(const struct wire_value *row, void *context, struct error *error)
{
    (void)error;
    struct fleet *fleet = context;
    struct fleet_sums *sums = array_push(&fleet->groups);
    *sums = (struct fleet_sums){
        .name = must_strdup(row[NAME].text),
        .jobs = row[JOBS].integer,
        .runs = row[RUNS].integer,
        .timed_runs = row[TIMED_RUNS].integer,
        .elapsed_s = row[ELAPSED].real,
        .node_s = row[NODE_SECONDS].real,
        .run_s = row[RUN].real,
        .mpi_s = row[MPI].real,
        .imbalance_s = row[IMBALANCE].real,
        .balanced_s = row[BALANCED].real,
    };
    if (fleet->by == FLEET_BY_NODE) {
        sums->compared_runs = row[COMPARED_RUNS].integer;
        sums->slow_runs = row[SLOW_RUNS].integer;
        sums->ratios = row[RATIOS].real;
        sums->last_slow = row[LAST_SLOW].real;
    }
    return 0;
}

int fleet_read_engine(struct fleet *fleet, const struct options *options, struct error *error)
{
    AUTO_ENGINE struct engine *engine = engine_open(options->engine, options->credentials, error);
    if (!engine || receipts_check(engine, "1 = 1", error) < 0)
        return -1;
    AUTO_FREE char *condition = condition_of(&fleet->filter, engine, error);
    AUTO_FREE char *key = condition ? key_of(fleet->by, engine, error) : NULL;
    if (!key)
        return -1;
    fleet->source = must_strdup(engine_url(engine));
    bool is_by_node = fleet->by == FLEET_BY_NODE;
    AUTO_FREE char *sql =
        must_format("SELECT toString(%s),\n%s\nWHERE %s GROUP BY %s", key,
                    is_by_node ? sql_engine_fleet_by_node : sql_engine_fleet, condition, key);
    return engine_select(engine, sql, is_by_node ? NODE_TYPES : TYPES, take_sums, fleet, error);
}
