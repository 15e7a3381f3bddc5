/* Reads what one node has published, while its collector may be replacing it. */
#pragma once

#include "sql/read/drive.h"
#include "support/texts.h"

#define NODE_READERS 4 /* at once */

struct node_file {
    sqlite3 *db; /* a drive's: a statement from db_prepare_kept serves for the next node too */
    char *path;
    char *node; /* the node's name */
    double updated;
};

struct node {
    const struct node_file *state;  /* the newer of the digest and the whole file */
    const struct node_file *detail; /* the whole file; NULL if there is none */
    const char *stem;               /* of their paths */
    size_t reader;                  /* below NODE_READERS; no two nodes that are open share it */
    struct turn *turn;
};

/* If it fails, it must leave no trace: it may be called again for the same node. */
typedef int node_reader(const struct node *node, void *context, struct error *error);

/* Calls `reader` for each node of the run in `directory`. Whatever cannot be read is passed over,
 * with a line in `problems` that names it. Returns the number of nodes that were read. */
size_t node_read_all(const char *directory, node_reader *reader, void *context,
                     struct texts *problems);

struct node_reading {
    node_reader *reader;
    void *context;
    const char *name;     /* NULL, or as for node_read_named */
    drive_set_up *set_up; /* NULL, or what more a connection needs, such as functions */
    /* Several nodes may be read at once. The reader changes nothing that it shares with the others
     * before node_await_turn. */
    bool takes_turns;
};

/* The same, in full. */
size_t node_read(const char *directory, struct node_reading reading, struct texts *problems);

/* Returns once the readers of all earlier nodes have. */
void node_await_turn(const struct node *node);

/* The same for the nodes of one name. Those whose names go on with a hyphen are read too. */
size_t node_read_named(const char *directory, const char *name, node_reader *reader, void *context,
                       struct texts *problems);

/* For a reader of many runs: this thread's node_read_all uses the drive, and leaves it open. NULL
 * ends that. */
void node_share_drive(struct drive *drive);

/* Whether an entry of a run's directory is named like a whole file or a digest. */
bool node_is_file_name(const char *name);

/* For a reader: sets the error from the file's last failure, and returns -1. */
int node_file_error(const struct node_file *file, struct error *error);
