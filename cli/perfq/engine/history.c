#include "cli/perfq/engine/history.h"

#include <math.h>
#include <stddef.h>
#include <string.h>

#include "support/hash.h"

#define PERIOD_BITS 38 /* of microseconds */

#define FACTS "user, job, program, state, start, updated, elapsed_s, ranks, ranks_reported, nodes"
#define FACT_TYPES "ttttddDiii"
#define ENTRY "run_key, alias, began, version, upload"
#define ENTRY_TYPES "ttiii"

enum {
    USER,
    JOB,
    PROGRAM,
    STATE,
    START,
    UPDATED,
    ELAPSED,
    RANKS,
    RANKS_REPORTED,
    NODES,
    RUN_KEY,
    ALIAS,
    BEGAN,
    VERSION,
    UPLOAD,
    ROWS
};

static void put_nodes(struct bytes *insert, const struct fleet_figures *figures)
{
    const struct fleet_node *nodes = figures->nodes.items;
    size_t count = figures->nodes.count;
#define PUT_EACH(put, ...)             \
    wire_put_length(insert, count);    \
    for (size_t i = 0; i < count; i++) \
    put(insert, __VA_ARGS__)
    PUT_EACH(wire_put_text, nodes[i].name);
    PUT_EACH(wire_put_real, 'd', nodes[i].run_s);
    PUT_EACH(wire_put_real, 'd', nodes[i].mpi_s);
    PUT_EACH(wire_put_real, 'd', nodes[i].ratio);
    PUT_EACH(wire_put_integer, 'b', nodes[i].is_slow);
}

static void put_rows(struct bytes *insert, const struct history_entry *entry)
{
    size_t count = KEPT_TABLES;
    PUT_EACH(wire_put_text, kept_tables[i].name);
    PUT_EACH(wire_put_integer, 'i', entry->rows[i]);
}

uint64_t history_id(const struct run *run, const struct history_entry *entry)
{
    uint64_t hash = hash_text(hash_text(HASH_START, run->user), run->job);
    uint64_t began = (uint64_t)entry->began;
    hash = hash_spread(hash_number(hash_text(hash, entry->run_key), began));
    return began >> PERIOD_BITS << HISTORY_HASH_BITS | hash >> (64 - HISTORY_HASH_BITS);
}

void history_put(struct bytes *insert, const struct run *run, const struct history_entry *entry,
                 const struct fleet_figures *figures)
{
    static const char head[] =
        "INSERT INTO runs (" FACTS ", " ENTRY ", id, run_s, mpi_s, imbalance_s, load_balance,"
        " node_names, node_run_s, node_mpi_s, node_ratios, node_is_slow, table_names, table_rows)"
        " FORMAT RowBinary\n";
    if (insert->count == 0)
        bytes_add(insert, head, strlen(head));
    const struct wire_value row[] = {
        wire_text(run->user),
        wire_text(run->job),
        wire_text(run->program),
        wire_text(run_state(run)),
        wire_real(run->start),
        wire_real(run->updated),
        wire_real(figures->elapsed_s),
        {.integer = run->ranks_expected},
        {.integer = run->ranks_reported},
        {.integer = run->nodes},
        wire_text(entry->run_key),
        wire_text(entry->alias),
        {.integer = entry->began},
        {.integer = entry->version},
        {.integer = (int64_t)entry->upload},
        {.integer = (int64_t)history_id(run, entry)},
        wire_real(figures->run_s),
        wire_real(figures->mpi_s),
        wire_real(figures->imbalance_s),
        wire_real(figures->load_balance),
    };
    for (size_t i = 0; i < LENGTH(row); i++)
        wire_put(insert, (FACT_TYPES ENTRY_TYPES "iDDDD")[i], &row[i]);
    put_nodes(insert, figures);
    put_rows(insert, entry);
}

struct reading {
    history_visitor *visit;
    void *context;
    bool with_rows;
    char *user, *job; /* of the run before */
    int number;
    int64_t rows;
};

static int take_row(const struct wire_value *row, void *context, struct error *error)
{
    struct reading *reading = context;
    reading->rows++;
    if (!reading->job || strcmp(reading->job, row[JOB].text) != 0 ||
        strcmp(reading->user, row[USER].text) != 0) {
        free(reading->user);
        free(reading->job);
        reading->user = must_strdup(row[USER].text);
        reading->job = must_strdup(row[JOB].text);
        reading->number = 0;
    }
    const struct run run = {
        .job = reading->job,
        .user = reading->user,
        .program = (char *)row[PROGRAM].text,
        .number = ++reading->number,
        .start = row[START].real,
        .elapsed_s = row[ELAPSED].is_null ? -1 : row[ELAPSED].real,
        .updated = row[UPDATED].real,
        .ranks_expected = row[RANKS].integer,
        .ranks_reported = row[RANKS_REPORTED].integer,
        .nodes = row[NODES].integer,
        .states = run_states_in(row[STATE].text),
    };
    struct history_entry entry = {row[RUN_KEY].text,
                                  row[ALIAS].text,
                                  row[BEGAN].integer,
                                  row[VERSION].integer,
                                  (uint64_t)row[UPLOAD].integer,
                                  {0}};
    for (size_t i = 0; reading->with_rows && i < KEPT_TABLES; i++)
        entry.rows[i] = row[ROWS + i].integer;
    return reading->visit(&run, &entry, reading->context, error);
}

int history_each(struct engine *engine, const char *condition, bool with_rows,
                 history_visitor *visit, void *context, struct error *error)
{
    char types[ENGINE_MOST_COLUMNS] = FACT_TYPES ENTRY_TYPES;
    AUTO_TEXTS struct texts columns = {0};
    /* Version 18 cannot sort the rows of FINAL across shards unless all of its key is selected. */
    texts_add(&columns, FACTS ", " ENTRY);
    for (size_t i = 0; with_rows && i < KEPT_TABLES; i++) {
        texts_add(&columns, "table_rows[indexOf(table_names, '%s')]", kept_tables[i].name);
        types[ROWS + i] = 'i';
    }
    AUTO_FREE char *list = texts_join(&columns, ", ", SIZE_MAX);
    AUTO_FREE char *sql = must_format(
        "SELECT %s FROM runs FINAL WHERE %s ORDER BY user, job, start, run_key", list, condition);
    AUTO_FREE char *count = must_format("SELECT count() FROM runs FINAL WHERE %s", condition);
    int64_t at_least; /* pushes go on meanwhile */
    if (engine_number(engine, count, &at_least, error) < 0)
        return -1;
    struct reading reading = {.visit = visit, .context = context, .with_rows = with_rows};
    int result = engine_select(engine, sql, types, take_row, &reading, error);
    free(reading.user);
    free(reading.job);
    return result == 0 && reading.rows < at_least ? engine_broke_off(engine, error) : result;
}
