/* A program that runs until it is told to stop: its signals and, on a terminal, its screen and
 * keys. There is one in a process. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Other events are the letters of keys. */
enum {
    EVENT_TIMEOUT = -1,
    EVENT_QUIT = -2,
    EVENT_REDRAW = -3,
    EVENT_UP = -4,
    EVENT_DOWN = -5,
    EVENT_PAGE_UP = -6,
    EVENT_PAGE_DOWN = -7,
};

/* Whether standard output is a terminal that can be drawn on, and we are in its foreground. */
bool terminal_can_draw(void);

/* From now on SIGINT and its like are events. With `takes_screen`, so are keys. */
void terminal_open(bool takes_screen);

/* Leaves the terminal as it was. */
void terminal_close(void);

int terminal_wait(int timeout_ms);

int terminal_height(void);

/* What is printed between these two replaces the screen, as far as it fits above `footer`. */
void terminal_begin_frame(void);
void terminal_end_frame(const char *footer);
