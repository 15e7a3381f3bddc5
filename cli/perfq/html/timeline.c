#include <sys/param.h>

#include "cli/perfq/html/parts.h"
#include "cli/perfq/html/scene.h"

#define ROOM_FOR_LABELS (SCENE_MOST_ROWS * 200)

/* What the lanes of one row have in common. */
static json_t *label_json(const struct scene *scene, const struct lane *first, size_t count)
{
    const struct trace_strand *last = first[count - 1].strand;
    bool has_one_node = true;
    int64_t first_ns = INT64_MAX, last_ns = 0;
    for (const struct lane *lane = first; lane < first + count; lane++) {
        has_one_node &= lane->strand->node == last->node;
        first_ns = MIN(first_ns, lane->first_ns);
        last_ns = MAX(last_ns, lane->last_ns);
    }
    return json_pack("{s:i, s:i, s:i, s:o, s:I, s:I}", "first_rank", first->strand->rank,
                     "last_rank", last->rank, "thread", count == 1 ? last->thread : 0, "node",
                     value_of_text(has_one_node ? scene->contents->nodes[last->node] : NULL),
                     "first_ns", (json_int_t)MIN(first_ns, last_ns), "last_ns",
                     (json_int_t)last_ns);
}

static json_t *labels_json(const struct scene *scene, size_t lanes_per_row)
{
    json_t *labels = json_array();
    for (size_t i = 0; i < scene->lanes.count; i += lanes_per_row)
        json_array_append_new(labels, label_json(scene, &scene->lanes.items[i],
                                                 MIN(lanes_per_row, scene->lanes.count - i)));
    return labels;
}

static json_t *draw(struct scene *scene, size_t room)
{
    json_t *timeline = scene_draw_exact(scene, room);
    if (!timeline)
        timeline = scene_draw_coarse(scene, room);
    json_int_t dropped = 0;
    for (size_t i = 0; i < scene->lanes.count; i++)
        dropped += (json_int_t)scene->lanes.items[i].strand->dropped;
    json_int_t lanes_per_row = json_integer_value(json_object_get(timeline, "lanes_per_row"));
    json_object_update_new(
        timeline, json_pack("{s:I, s:I, s:O, s:o, s:I, s:I}", "from_ns", (json_int_t)scene->from_ns,
                            "to_ns", (json_int_t)scene->to_ns, "routines", scene->routines,
                            "labels", labels_json(scene, (size_t)lanes_per_row), "strays",
                            (json_int_t)scene->strays, "dropped", dropped));
    return timeline;
}

static json_t *explain_empty(const struct scene *scene)
{
    if (scene->end_ns == 0)
        return value_missing("The trace has no events of these ranks.", NULL);
    AUTO_FREE char *reason = must_format("The trace ends at %.6f s, before the time that --from "
                                         "names.",
                                         (double)scene->end_ns / 1e9);
    return value_missing(reason, NULL);
}

json_t *part_timeline(struct request *request, struct window window, size_t room, json_t **times)
{
    AUTO_TRACED_RUN struct traced_run run = {0};
    if (traced_run_open(&run, request) < 0) {
        AUTO_FREE char *reason = must_format("There is no timeline: %s.", request->error.text);
        return value_missing(reason, NULL);
    }
    CLEANUP(scene_clear)
    struct scene scene = {
        .replay = run.replay,
        .contents = run.contents,
        .from_ns = window.from_ns,
        .to_ns = window.until_ns,
    };
    AUTO_HISTOGRAMS struct histograms lengths = {0};
    scene_survey(&scene, request, &lengths);
    traced_run_review(&run, request);
    json_auto_t *routines = histograms_json(&lengths);
    if (json_array_size(routines) > 0)
        *times = json_pack("{s:b, s:O}", "traced", true, "routines", routines);
    return scene.from_ns < scene.to_ns ? draw(&scene, room - ROOM_FOR_LABELS)
                                       : explain_empty(&scene);
}
