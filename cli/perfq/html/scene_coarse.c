/* A row is a list of slices. A slice is its number of parts, and for each a code and its share of
 * the slice in 31sts. What the shares leave is time before or after the row's threads. */
#include <math.h>
#include <sys/param.h>

#include "cli/perfq/html/scene.h"

#define WHOLE_SHARE 31
#define MOST_PARTS 4
#define BYTES_PER_SLICE (1 + 3 * MOST_PARTS) /* at most, while codes take two letters */
#define MOST_CODES 1000
#define LEAST_SLICES 1000
#define MOST_SLICES 50000
#define MOST_MESSAGES 8000
#define BYTES_PER_MESSAGE 32

/* A doing is a code below CODE_FIRST_ROUTINE, or that plus the first routine of a name. */
struct row {
    struct packed slices;
    int64_t *spent_ns;      /* in this slice, by doing */
    ARRAY(uint32_t) doings; /* those that have any */
};

struct drawing {
    struct scene *scene;
    size_t lanes_per_row, row_count, room_for_names;
    struct row *rows;
    uint32_t *doing_of;  /* by routine */
    int64_t *counted_ns; /* by lane: up to when its time is in its row */
    int64_t slice_ns, slice_start_ns;
    struct packed messages;
    int64_t stride, last_message_ns;
};

static void drawing_clear(struct drawing *drawing)
{
    for (struct row *row = drawing->rows; row < drawing->rows + drawing->row_count; row++) {
        packed_clear(&row->slices);
        free(row->spent_ns);
        free(row->doings.items);
    }
    free(drawing->rows);
    free(drawing->doing_of);
    free(drawing->counted_ns);
    packed_clear(&drawing->messages);
}

/* A slice is too coarse to tell call sites apart. */
static uint32_t *join_sites(const struct trace_contents *contents)
{
    uint32_t *doing_of = must_calloc(contents->routine_count + 1, sizeof *doing_of);
    CLEANUP(map_clear) struct map firsts = {0};
    for (size_t i = 0; i < contents->routine_count; i++) {
        const struct trace_routine *routine = &contents->routines[i];
        uint64_t key = hash_text(hash_text(HASH_START, routine->name), routine->group);
        void *first = map_get(&firsts, key);
        if (!first)
            first = must_put(&firsts, key, map_value_of((int)i));
        doing_of[i] = CODE_FIRST_ROUTINE + (uint32_t)map_int_of(first);
    }
    return doing_of;
}

static int64_t round_up_to_two_digits(int64_t number)
{
    int64_t unit = 1;
    while (number / unit >= 100)
        unit *= 10;
    return howmany(number, unit) * unit;
}

static void lay_out(struct drawing *drawing, size_t room)
{
    const struct scene *scene = drawing->scene;
    drawing->room_for_names = room / 10;
    size_t messages = MIN(room / 5 / BYTES_PER_MESSAGE, MOST_MESSAGES);
    drawing->stride = MAX(howmany(scene->messages, (int64_t)messages), 1);
    size_t cells = (room - room / 10 - messages * BYTES_PER_MESSAGE) / BYTES_PER_SLICE;
    size_t most_rows = MIN(MAX(cells / LEAST_SLICES, 1), SCENE_MOST_ROWS);
    /* Powers of two are likelier to keep to the bounds of nodes. */
    for (drawing->lanes_per_row = 1; drawing->lanes_per_row * most_rows < scene->lanes.count;)
        drawing->lanes_per_row *= 2;
    drawing->row_count = howmany(scene->lanes.count, drawing->lanes_per_row);
    int64_t slices = (int64_t)MIN(cells / drawing->row_count, MOST_SLICES);
    drawing->slice_ns = round_up_to_two_digits(howmany(scene->to_ns - scene->from_ns, slices));
    drawing->slice_start_ns = scene->from_ns;

    drawing->doing_of = join_sites(scene->contents);
    drawing->counted_ns = must_calloc(scene->lanes.count, sizeof *drawing->counted_ns);
    for (size_t i = 0; i < scene->lanes.count; i++)
        drawing->counted_ns[i] = MAX(scene->lanes.items[i].first_ns, scene->from_ns);
    drawing->rows = must_calloc(drawing->row_count, sizeof *drawing->rows);
    for (size_t i = 0; i < drawing->row_count; i++)
        drawing->rows[i].spent_ns =
            must_calloc(CODE_FIRST_ROUTINE + scene->contents->routine_count, sizeof(int64_t));
}

static void count_until(struct drawing *drawing, size_t place, int64_t time_ns)
{
    const struct lane *lane = &drawing->scene->lanes.items[place];
    int64_t spent_ns = MIN(time_ns, lane->last_ns) - drawing->counted_ns[place];
    if (spent_ns <= 0)
        return;
    drawing->counted_ns[place] += spent_ns;
    uint32_t doing = lane->in_gap ? CODE_GAP : CODE_OWN;
    if (lane->stack.count > 0 && !lane->in_gap)
        doing = drawing->doing_of[lane->stack.items[lane->stack.count - 1].routine];
    struct row *row = &drawing->rows[place / drawing->lanes_per_row];
    if (row->spent_ns[doing] == 0)
        *array_push(&row->doings) = doing;
    row->spent_ns[doing] += spent_ns;
}

static int longest_first(const void *one, const void *other, void *context)
{
    const int64_t *spent_ns = context;
    int64_t a = spent_ns[*(const uint32_t *)one], b = spent_ns[*(const uint32_t *)other];
    return (a < b) - (a > b);
}

static int64_t code_of(const struct drawing *drawing, uint32_t doing)
{
    struct scene *scene = drawing->scene;
    if (doing < CODE_FIRST_ROUTINE)
        return doing;
    bool is_full = json_array_size(scene->routines) >= MOST_CODES ||
                   scene->routines_size >= drawing->room_for_names;
    uint32_t routine = doing - CODE_FIRST_ROUTINE;
    return is_full && !scene->code_of[routine] ? CODE_OTHERS : scene_code(scene, routine, false);
}

/* The running sum is rounded, so that the shares of a full slice add up. */
static void pack_slice(const struct drawing *drawing, struct row *row, double whole_ns)
{
    size_t count = row->doings.count, parts = 0;
    if (count > 1)
        qsort_r(row->doings.items, count, sizeof(uint32_t), longest_first, row->spent_ns);
    int64_t codes[MOST_PARTS], shares[MOST_PARTS], sum_ns = 0, shared = 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t doing = row->doings.items[i];
        sum_ns += row->spent_ns[doing];
        row->spent_ns[doing] = 0;
        int64_t share = llround(WHOLE_SHARE * (double)sum_ns / whole_ns) - shared;
        bool is_among_rest = i >= MOST_PARTS - 1 && count > MOST_PARTS;
        if (share <= 0 || (is_among_rest && i + 1 < count))
            continue;
        codes[parts] = is_among_rest ? CODE_OTHERS : code_of(drawing, doing);
        shares[parts++] = share;
        shared += share;
    }
    row->doings.count = 0;
    packed_add(&row->slices, (int64_t)parts);
    for (size_t i = 0; i < parts; i++) {
        packed_add(&row->slices, codes[i]);
        packed_add(&row->slices, shares[i]);
    }
}

static void end_slices_until(struct drawing *drawing, int64_t time_ns)
{
    const struct scene *scene = drawing->scene;
    while (drawing->slice_start_ns < scene->to_ns) {
        int64_t end_ns = MIN(drawing->slice_start_ns + drawing->slice_ns, scene->to_ns);
        if (end_ns > time_ns)
            return;
        for (size_t i = 0; i < scene->lanes.count; i++)
            count_until(drawing, i, end_ns);
        for (size_t i = 0; i < drawing->row_count; i++) {
            size_t lanes =
                MIN(drawing->lanes_per_row, scene->lanes.count - i * drawing->lanes_per_row);
            pack_slice(drawing, &drawing->rows[i],
                       (double)lanes * (double)(end_ns - drawing->slice_start_ns));
        }
        drawing->slice_start_ns = end_ns;
    }
}

/* One of each `stride`, at a place that varies: a fixed one would keep step with a loop. */
static bool is_in_sample(int64_t number, int64_t stride)
{
    uint64_t chance = hash_spread(hash_number(HASH_START, (uint64_t)(number / stride))) >> 32;
    return number % stride == (int64_t)(chance % (uint64_t)stride);
}

static void play(struct drawing *drawing)
{
    struct scene *scene = drawing->scene;
    struct replay_event played;
    int64_t messages = 0;
    while (replay_next(scene->replay, &played) && played.event.time_ns <= scene->stop_ns) {
        size_t place = scene->lane_of[played.strand];
        if (scene_has_message(scene, &played) && is_in_sample(messages++, drawing->stride))
            scene_pack_message(scene, &played, drawing->lanes_per_row, &drawing->messages,
                               &drawing->last_message_ns);
        if (place == NO_LANE || played.event.time_ns > scene->to_ns)
            continue;
        end_slices_until(drawing, played.event.time_ns);
        count_until(drawing, place, played.event.time_ns);
        lane_follow(&scene->lanes.items[place], &played.event);
    }
    end_slices_until(drawing, scene->to_ns);
}

json_t *scene_draw_coarse(struct scene *scene, size_t room)
{
    scene_rewind(scene);
    CLEANUP(drawing_clear) struct drawing drawing = {.scene = scene};
    lay_out(&drawing, room);
    play(&drawing);
    json_t *rows = json_array();
    for (size_t i = 0; i < drawing.row_count; i++)
        json_array_append_new(rows, packed_json(&drawing.rows[i].slices));
    return json_pack("{s:I, s:I, s:o, s:o, s:I}", "slice_ns", (json_int_t)drawing.slice_ns,
                     "lanes_per_row", (json_int_t)drawing.lanes_per_row, "rows", rows, "messages",
                     packed_json(&drawing.messages), "message_stride", (json_int_t)drawing.stride);
}
