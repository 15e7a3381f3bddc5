/* Where things are in a store:
 *
 *     STORE/JOB/RUN_KEY/NODE-HOST.db       the whole file
 *     STORE/JOB/RUN_KEY/NODE-HOST.digest   while the run goes on, a newer state without detail
 *     STORE/.aliases/NAME                  a link to a job's directory; see alias.h
 *
 * JOB and NODE are escaped. HOST keeps apart two machines that claim one name. Names that start
 * with a dot are unfinished copies.
 */
#pragma once

#define LAYOUT_WHOLE ".db"
#define LAYOUT_DIGEST ".digest"

/* Writes as %XX all but letters, digits, "_-+" and dots that do not lead. The result is safe as
 * a file name and in a URI. The caller frees it. */
char *layout_escape(const char *text);

/* The digest that goes with a whole file. The caller frees it. */
char *layout_digest_of(const char *whole_path);
