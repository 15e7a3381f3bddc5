/* A file that is there only while the service keeps it up to date.
 *
 * A child does the writing, so a directory that hangs holds up nothing else. It also removes the
 * file when a write fails, and when the service has gone, however that ended. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <uv.h>

/* All zeros is one with no path. */
struct textfile {
    char *path;
    uint64_t failures;
    struct writer_link *writer;
    int64_t busy_since; /* 0 while no write is under way */
    bool is_failing;    /* and that has been logged */
};

/* Has the file at the former path removed. NULL is for none. */
void textfile_move(struct textfile *file, const char *path);

/* Starts to replace the file, for all to read. Returns at once, and does nothing while the last
 * write is under way. Failures are logged, once until a write has worked again. */
void textfile_write(struct textfile *file, uv_loop_t *loop, const char *text, size_t size);

/* At the service's end: waits a little for the file to be gone. */
void textfile_finish(struct textfile *file);
