/* How `perfq top` shows a frame: on a screen that keys change, as plain text, or as data. */
#pragma once

#include "cli/perfq/live/feed.h"

enum view {
    VIEW_RANKS,
    VIEW_NODES,
    VIEW_FITTING,
};

struct display {
    const struct request *request;
    const struct feed *feed;
    enum view view;
    const char *sort;
    bool has_screen;
    long frames; /* printed so far */
    size_t first_row, page;
    struct renderer *stream; /* CSV and JSON are one document for all frames; the caller ends it */
};

/* Checks --sort and --columns against the view, and sets `stream` if the format needs it. */
int display_prepare(struct display *display, struct error *error);

void display_print_frame(struct display *display);

/* Takes what terminal_wait has returned. */
void display_take_key(struct display *display, int key);
