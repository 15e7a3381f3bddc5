#include "cli/perfq/html/scene.h"

#include <string.h>
#include <sys/param.h>

void lane_follow(struct lane *lane, const struct trace_event *event)
{
    lane->in_gap = event->kind == TRACE_GAP;
    if (event->kind == TRACE_ENTER)
        *array_push(&lane->stack) =
            (struct open_call){event->routine, event->time_ns, event->is_cut};
    else if (event->kind == TRACE_LEAVE && lane->stack.count > 0)
        lane->stack.count--;
}

static void choose_lanes(struct scene *scene, const struct request *request)
{
    scene->lane_of = must_calloc(scene->contents->strand_count + 1, sizeof *scene->lane_of);
    for (size_t i = 0; i < scene->contents->strand_count; i++) {
        const struct trace_strand *strand = &scene->contents->strands[i];
        scene->lane_of[i] = request_selects(request, strand->rank) ? scene->lanes.count : NO_LANE;
        if (scene->lane_of[i] != NO_LANE)
            *array_push(&scene->lanes) = (struct lane){.strand = strand, .first_ns = INT64_MAX};
    }
}

static int ends_on_lanes(const struct scene *scene, const struct replay_event *played)
{
    if (played->event.kind != TRACE_RECEIVE || !played->message ||
        played->event.time_ns < scene->from_ns || played->sender.time_ns > scene->to_ns)
        return 0;
    return (scene->lane_of[played->strand] != NO_LANE) +
           (scene->lane_of[played->sender.strand] != NO_LANE);
}

bool scene_has_message(const struct scene *scene, const struct replay_event *played)
{
    return ends_on_lanes(scene, played) == 2;
}

/* NULL for the row of a program or a thread, which is no call. */
static struct histogram **find_histograms(const struct trace_contents *contents,
                                          struct histograms *times)
{
    struct histogram **found = must_calloc(contents->routine_count + 1, sizeof(void *));
    for (size_t i = 0; i < contents->routine_count; i++) {
        const struct trace_routine *routine = &contents->routines[i];
        if (strcmp(routine->group, "program") != 0 && strcmp(routine->group, "thread") != 0)
            found[i] = histogram_of(times, routine->name, routine->group);
    }
    return found;
}

static void survey_event(struct scene *scene, struct lane *lane, const struct trace_event *event,
                         struct histogram **histograms)
{
    lane->first_ns = MIN(lane->first_ns, event->time_ns);
    lane->last_ns = scene->end_ns = event->time_ns;
    if (event->kind == TRACE_ENTER || event->kind == TRACE_LEAVE)
        scene->steps += event->time_ns >= scene->from_ns && event->time_ns <= scene->to_ns;
    if (event->kind == TRACE_LEAVE && !event->is_cut && lane->stack.count > 0) {
        const struct open_call *call = &lane->stack.items[lane->stack.count - 1];
        if (!call->is_cut && histograms[call->routine])
            histogram_add(histograms[call->routine], (double)(event->time_ns - call->entered_ns),
                          1);
    }
    lane_follow(lane, event);
}

void scene_survey(struct scene *scene, const struct request *request, struct histograms *times)
{
    choose_lanes(scene, request);
    AUTO_FREE struct histogram **histograms = find_histograms(scene->contents, times);
    for (struct replay_event played; replay_next(scene->replay, &played);) {
        size_t lane = scene->lane_of[played.strand];
        if (lane != NO_LANE)
            survey_event(scene, &scene->lanes.items[lane], &played.event, histograms);
        int ends = ends_on_lanes(scene, &played);
        scene->strays += ends == 1;
        scene->messages += ends == 2;
        if (ends == 2)
            scene->stop_ns = played.event.time_ns;
    }
    /* One that was cut off, as by the limit on size, may well have lived on. */
    for (size_t i = 0; i < scene->lanes.count; i++) {
        if (scene->lanes.items[i].in_gap)
            scene->lanes.items[i].last_ns = scene->end_ns;
    }
    scene->to_ns = MIN(scene->to_ns, scene->end_ns);
    scene->stop_ns = MAX(scene->stop_ns, scene->to_ns);
}

void scene_rewind(struct scene *scene)
{
    replay_rewind(scene->replay);
    for (size_t i = 0; i < scene->lanes.count; i++) {
        scene->lanes.items[i].stack.count = 0;
        scene->lanes.items[i].in_gap = false;
    }
    json_decref(scene->routines);
    free(scene->code_of);
    scene->routines = json_array();
    scene->code_of = must_calloc(scene->contents->routine_count + 1, sizeof *scene->code_of);
    scene->routines_size = 0;
}

void scene_pack_message(const struct scene *scene, const struct replay_event *played,
                        size_t lanes_per_row, struct packed *messages, int64_t *last_ns)
{
    const struct trace_event *event = &played->event;
    packed_add(messages, event->time_ns - *last_ns);
    packed_add(messages, event->time_ns - played->sender.time_ns);
    packed_add(messages, (int64_t)(scene->lane_of[played->sender.strand] / lanes_per_row));
    packed_add(messages, (int64_t)(scene->lane_of[played->strand] / lanes_per_row));
    packed_add(messages, (int64_t)event->message.bytes);
    packed_add(messages, event->message.tag);
    *last_ns = event->time_ns;
}

int64_t scene_code(struct scene *scene, uint32_t routine, bool with_site)
{
    if (scene->code_of[routine])
        return scene->code_of[routine];
    const struct trace_routine *known = &scene->contents->routines[routine];
    json_t *entry = json_pack("[o, o, o]", value_of_text(known->name), value_of_text(known->group),
                              value_of_text(with_site ? known->site : NULL));
    scene->routines_size += value_size(entry) + 1;
    scene->code_of[routine] = CODE_FIRST_ROUTINE + (int64_t)json_array_size(scene->routines);
    json_array_append_new(scene->routines, entry);
    return scene->code_of[routine];
}

void scene_clear(struct scene *scene)
{
    for (size_t i = 0; i < scene->lanes.count; i++)
        free(scene->lanes.items[i].stack.items);
    free(scene->lanes.items);
    free(scene->lane_of);
    free(scene->code_of);
    json_decref(scene->routines);
}
