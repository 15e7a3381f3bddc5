/* Where things are in a store:
 *
 *     STORE/JOB/RUN_KEY/NODE-HOST.db       the whole file
 *     STORE/JOB/RUN_KEY/NODE-HOST.digest   while the run goes on, a newer state without detail
 *     STORE/JOB/RUN_KEY/NODE-HOST.trace    with --trace, its events; see trace/format.h
 *     STORE/.aliases/NAME                  a link to a job's directory; see alias.h
 *     STORE/.marks/XX                      in a large store, when a run was last added; see marks.h
 *
 * JOB and NODE are escaped. HOST keeps apart two machines that claim one name. Names that start
 * with a dot are unfinished copies.
 */
#pragma once

#include <stdbool.h>

#define LAYOUT_WHOLE ".db"
#define LAYOUT_DIGEST ".digest"
#define LAYOUT_TRACE ".trace"

/* Writes as %XX all but letters, digits, "_-+" and dots that do not lead. The result is safe as
 * a file name and in a URI. The caller frees it. */
char *layout_escape(const char *text);

/* The text that a name stands for. The caller frees it. */
char *layout_unescape(const char *name);

/* The digest and the trace that go with a whole file. The caller frees them. */
char *layout_digest_of(const char *whole_path);
char *layout_trace_of(const char *whole_path);

/* Whether an entry of a run's directory is named like a trace. */
bool layout_is_trace(const char *name);
