/* The part of a trace that the timeline shows, and the two ways of drawing it. */
#pragma once

#include "cli/perfq/html/histogram.h"
#include "cli/perfq/html/packed.h"
#include "sql/trace/replay/replay.h"

#define SCENE_MOST_ROWS 256
#define NO_LANE SIZE_MAX

/* What a thread is doing. The page has the same codes. */
enum {
    CODE_OWN,    /* its own code; in a list of events, the exit from a call */
    CODE_GAP,    /* unknown, up to its next event */
    CODE_OTHERS, /* routines that are not told apart */
    CODE_FIRST_ROUTINE,
};

struct open_call {
    uint32_t routine;
    int64_t entered_ns;
    bool is_cut;
};

/* A thread of a selected rank. */
struct lane {
    const struct trace_strand *strand;
    int64_t first_ns, last_ns;
    /* As of the latest event. */
    ARRAY(struct open_call) stack;
    bool in_gap;
};

struct scene {
    struct replay *replay;
    const struct trace_contents *contents;
    ARRAY(struct lane) lanes;
    size_t *lane_of; /* by strand */

    int64_t from_ns, to_ns; /* the window, within the lanes' events */
    int64_t end_ns;         /* of the last of those */
    int64_t stop_ns;        /* when the window's last message has arrived */
    int64_t steps;          /* entries and exits in the window */
    int64_t messages;       /* that cross it, with both ends on lanes */
    int64_t strays;         /* the same, with only one */

    /* The routines that a drawing has named so far. */
    json_t *routines;
    int64_t *code_of; /* by routine; 0 if it has none yet */
    size_t routines_size;
};

/* Plays the whole trace once. Each call that it has from entry to exit goes into `times`. */
void scene_survey(struct scene *scene, const struct request *request, struct histograms *times);

/* Goes back to the start, with no routine named. */
void scene_rewind(struct scene *scene);

/* Brings the lane's stack up to date. */
void lane_follow(struct lane *lane, const struct trace_event *event);

/* Whether the event ends one of the scene's `messages`. */
bool scene_has_message(const struct scene *scene, const struct replay_event *played);

/* Appends that message, between the rows of so many lanes each. `last_ns` starts as 0. */
void scene_pack_message(const struct scene *scene, const struct replay_event *played,
                        size_t lanes_per_row, struct packed *messages, int64_t *last_ns);

/* Names the routine in `routines` if need be. */
int64_t scene_code(struct scene *scene, uint32_t routine, bool with_site);

void scene_clear(struct scene *scene);

/* Every call and message. NULL if they are too many, or take more than `room` bytes. */
json_t *scene_draw_exact(struct scene *scene, size_t room);

/* The shares of routines in equal slices of time, and a sample of the messages. */
json_t *scene_draw_coarse(struct scene *scene, size_t room);
