/* Standard output: its width, its colours, and whether writing to it still works. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "support/error.h"

enum style {
    STYLE_PLAIN,
    STYLE_BOLD,
    STYLE_DIM,
    STYLE_ALERT,
};

void output_open(void);

/* Opens the progress bar, and keeps it out of the way of all that is printed. */
void output_show_progress(void);

/* COLUMNS, else the terminal's width, else SIZE_MAX. */
size_t output_width(void);

/* Sets the style of what follows, where colour is wanted. */
void output_style(enum style style);

/* Prints a line, made printable and wrapped to the width. Its leading spaces indent all of it. */
void output_line(enum style style, const char *format, ...) PRINTF(2, 3);

/* The same, with so many spaces in front of what does not fit on the first line. */
void output_hanging_line(enum style style, size_t hang, const char *format, ...) PRINTF(3, 4);

/* True once a write has failed, so that more work would be wasted. Call it right after writing. */
bool output_failed(void);

/* Flushes. A reader that has left, as `head` does, is not a failure. */
int output_close(struct error *error);
