#include <math.h>

#include "cli/perfq/html/parts.h"
#include "cli/perfq/samples/graft.h"
#include "sql/reports/report_sql.h"

#define ROOM 250000 /* for each of the two graphs */

/* The columns of html-samples.sql. */
enum {
    SAMPLES,
    EVENT
};

struct flame {
    double *total_s;            /* by a branch's number */
    json_int_t *frame_of;       /* the same: its place in `frames` */
    struct map places_of_names; /* by the hash of a routine's name and group */
    json_t *names, *frames;
    size_t size;
};

static void flame_clear(struct flame *flame)
{
    free(flame->total_s);
    free(flame->frame_of);
    map_clear(&flame->places_of_names);
    json_decref(flame->names);
    json_decref(flame->frames);
}

/* From the exclusive times, as readers of the folded format do it. */
static void add_up(const struct tree *tree, double *total_s)
{
    for (size_t i = tree->branches.count; i-- > 0;) {
        const struct branch *branch = tree->branches.items[i];
        total_s[i] += fmax(branch->figures.excl_s, 0);
        if (branch->parent)
            total_s[branch->parent->number] += total_s[i];
    }
}

static int widest_first(const struct branch *a, const struct branch *b, const void *context)
{
    const double *total_s = context;
    return (total_s[a->number] < total_s[b->number]) - (total_s[a->number] > total_s[b->number]);
}

static void append(struct flame *flame, json_t *list, json_t *item)
{
    flame->size += value_size(item) + 1;
    json_array_append_new(list, item);
}

static int place_of_name(struct flame *flame, const struct routine *routine)
{
    uint64_t key = hash_text(hash_text(HASH_START, routine->name), routine->group);
    void *known = map_get(&flame->places_of_names, key);
    if (known)
        return map_int_of(known);
    int place = (int)json_array_size(flame->names);
    must_put(&flame->places_of_names, key, map_value_of(place));
    append(flame, flame->names,
           json_pack("[o, o]", value_of_text(routine->name), value_of_text(routine->group)));
    return place;
}

static json_t *seconds_json(double seconds)
{
    return json_real(round(fmax(seconds, 0) * 1e9) / 1e9);
}

static json_t *count_json(wide_int count)
{
    return count == (json_int_t)count ? json_integer((json_int_t)count) : json_real((double)count);
}

static void add_frame(struct flame *flame, const struct branch *branch)
{
    json_int_t parent = branch->parent ? flame->frame_of[branch->parent->number] : -1;
    flame->frame_of[branch->number] = (json_int_t)json_array_size(flame->frames);
    append(flame, flame->frames,
           json_pack("[I, i, o, o, o, i]", parent, place_of_name(flame, branch->routine),
                     seconds_json(flame->total_s[branch->number]),
                     seconds_json(branch->figures.excl_s), count_json(branch->figures.calls),
                     branch->figures.estimated));
}

/* A parent is at least as wide as its child and older, so it comes first, and any start of the
 * list is a tree. */
static json_t *flame_json(const struct tree *tree, const char *kind, json_t *event)
{
    size_t count = tree->branches.count;
    CLEANUP(flame_clear)
    struct flame flame = {
        .total_s = must_calloc(count + 1, sizeof *flame.total_s),
        .frame_of = must_calloc(count + 1, sizeof *flame.frame_of),
        .names = json_array(),
        .frames = json_array(),
    };
    add_up(tree, flame.total_s);
    AUTO_FREE struct branch **sorted = tree_sorted(tree, widest_first, flame.total_s);
    json_int_t left_out = 0;
    for (size_t i = 0; i < count && flame.total_s[sorted[i]->number] > 0; i++) {
        if (flame.size < ROOM)
            add_frame(&flame, sorted[i]);
        else
            left_out++;
    }
    return json_pack("{s:s, s:o, s:O, s:O, s:I}", "kind", kind, "event", event, "names",
                     flame.names, "frames", flame.frames, "left_out", left_out);
}

static int add_timed(json_t *flames, struct request *request)
{
    AUTO_CALLS struct calls calls = {0};
    if (calls_read(&calls, request) < 0 || graft_samples(&calls, request) < 0)
        return -1;
    return json_array_append_new(flames, flame_json(&calls.tree, "timed", json_null()));
}

static int add_sampled(json_t *flames, struct request *request)
{
    AUTO_STATEMENT sqlite3_stmt *row = request_row(request, sql_reports_html_samples);
    if (!row)
        return -1;
    if (sqlite3_column_int64(row, SAMPLES) == 0)
        return 0;
    AUTO_CALLS struct calls calls = {0};
    if (graft_only_samples(&calls, request) < 0)
        return -1;
    return json_array_append_new(flames,
                                 flame_json(&calls.tree, "sampled", value_of_column(row, EVENT)));
}

json_t *part_flames(struct request *request)
{
    json_auto_t *flames = json_array();
    return add_timed(flames, request) < 0 || add_sampled(flames, request) < 0 ? NULL : TAKE(flames);
}
