/* Rows that C makes, on their way to a lister: at once, or at the end if --sort asks for an order.
 */
#pragma once

#include "cli/perfq/listing.h"

#define AUTO_SORTER CLEANUP(sorter_clear)

struct sorter {
    struct lister lister;
    struct best best; /* under a low limit */
    int64_t rows;     /* that it was offered */
    sqlite3 *db;      /* else a temporary one, with all rows */
    sqlite3_stmt *insert;
    bool has_failed;
};

/* Reads no data, so that wrong usage is found first. The listing must outlive the sorter. */
int sorter_init(struct sorter *sorter, struct request *request, const struct listing *listing);

/* Takes a cell for each of the listing's columns. False if further rows would be wasted. */
bool sorter_add(struct sorter *sorter, const struct cell *cells);

/* Prints what remains. Rows that tie keep their order. Fails if rows could not be kept. */
int sorter_finish(struct sorter *sorter);

/* The same, with further members for JSON. */
int sorter_finish_with(struct sorter *sorter, json_t *more);

void sorter_clear(struct sorter *sorter);
