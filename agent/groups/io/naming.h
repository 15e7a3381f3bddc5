/* What reports call a file. Things that are no file share a few rows, whose names have brackets. */
#pragma once

struct file_name {
    const char *text;
    const char *kind; /* file, standard, system, pipe, socket or other */
};

/* `link` is what /proc has for the descriptor, or is empty. It may be changed, and the result may
 * point into it. `fd` is -1 for a plain path. */
struct file_name file_name_of(char *link, int fd);
