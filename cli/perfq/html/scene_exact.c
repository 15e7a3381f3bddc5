/* A row is a list of events: the time since the one before, and twice a code, plus 1 if the entry
 * or exit is not the real one. CODE_OTHERS only ends a gap. */
#include "cli/perfq/html/scene.h"

#define MOST_STEPS 800000 /* which a browser takes in within a second or so */

struct row {
    struct packed events;
    int64_t last_ns;
    bool is_begun;
};

struct drawing {
    struct scene *scene;
    struct row rows[SCENE_MOST_ROWS];
    struct packed messages;
    int64_t last_message_ns;
    size_t rows_size;
};

static void drawing_clear(struct drawing *drawing)
{
    for (size_t i = 0; i < SCENE_MOST_ROWS; i++)
        packed_clear(&drawing->rows[i].events);
    packed_clear(&drawing->messages);
}

static void put(struct drawing *drawing, struct row *row, int64_t time_ns, int64_t code,
                bool is_cut)
{
    size_t before = row->events.count;
    packed_add(&row->events, time_ns - row->last_ns);
    packed_add(&row->events, 2 * code + is_cut);
    row->last_ns = time_ns;
    drawing->rows_size += row->events.count - before;
}

/* With the calls that were open when the window began. */
static void begin_row(struct drawing *drawing, size_t place)
{
    struct row *row = &drawing->rows[place];
    const struct lane *lane = &drawing->scene->lanes.items[place];
    if (row->is_begun)
        return;
    row->is_begun = true;
    for (const struct open_call *call = lane->stack.items;
         call < lane->stack.items + lane->stack.count; call++)
        put(drawing, row, call->entered_ns, scene_code(drawing->scene, call->routine, true),
            call->is_cut);
    if (lane->in_gap)
        put(drawing, row, drawing->scene->from_ns, CODE_GAP, false);
}

static void draw_event(struct drawing *drawing, size_t place, const struct trace_event *event)
{
    struct row *row = &drawing->rows[place];
    begin_row(drawing, place);
    if (event->kind == TRACE_ENTER)
        put(drawing, row, event->time_ns, scene_code(drawing->scene, event->routine, true),
            event->is_cut);
    else if (event->kind == TRACE_LEAVE)
        put(drawing, row, event->time_ns, CODE_OWN, event->is_cut);
    else if (event->kind == TRACE_GAP)
        put(drawing, row, event->time_ns, CODE_GAP, false);
    else if (drawing->scene->lanes.items[place].in_gap)
        put(drawing, row, event->time_ns, CODE_OTHERS, false);
}

static bool play(struct drawing *drawing, size_t room)
{
    struct scene *scene = drawing->scene;
    struct replay_event played;
    while (replay_next(scene->replay, &played) && played.event.time_ns <= scene->stop_ns) {
        size_t place = scene->lane_of[played.strand];
        if (scene_has_message(scene, &played))
            scene_pack_message(scene, &played, 1, &drawing->messages, &drawing->last_message_ns);
        if (place == NO_LANE || played.event.time_ns > scene->to_ns)
            continue;
        if (played.event.time_ns >= scene->from_ns)
            draw_event(drawing, place, &played.event);
        lane_follow(&scene->lanes.items[place], &played.event);
        if (drawing->rows_size + drawing->messages.count + scene->routines_size > room)
            return false;
    }
    return true;
}

json_t *scene_draw_exact(struct scene *scene, size_t room)
{
    if (scene->lanes.count > SCENE_MOST_ROWS || scene->steps > MOST_STEPS)
        return NULL;
    scene_rewind(scene);
    CLEANUP(drawing_clear) struct drawing drawing = {.scene = scene};
    if (!play(&drawing, room))
        return NULL;
    json_t *rows = json_array();
    for (size_t i = 0; i < scene->lanes.count; i++) {
        begin_row(&drawing, i);
        json_array_append_new(rows, packed_json(&drawing.rows[i].events));
    }
    return json_pack("{s:i, s:i, s:o, s:o, s:i}", "slice_ns", 0, "lanes_per_row", 1, "rows", rows,
                     "messages", packed_json(&drawing.messages), "message_stride", 1);
}
