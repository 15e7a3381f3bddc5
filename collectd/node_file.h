/* One run's file on this node, from its first write to its last publish. All of this may block on
 * storage, and runs on the collector's one writing thread. */
#pragma once

#include "collectd/snapshot.h"

struct node_file;

/* Each includes the ones before it. */
enum save {
    SAVE_STORE,  /* into the working file */
    SAVE_DIGEST, /* and publish a digest */
    SAVE_WHOLE,  /* or rather the whole file */
    SAVE_FINAL,  /* as the last state, unless the file knows of ranks that still run */
};

struct saved {
    bool stored, published;
    bool is_only_in_memory; /* nobody else could publish this state */
    size_t whole_size;      /* whether or not that file was published */
    size_t digest_size;     /* if one was */
    struct error problem;   /* a line for the user, or empty */
};

/* Touches nothing yet. Both arguments must outlive it. */
struct node_file *node_file_create(const char *runtime, const struct run_facts *facts);

struct saved node_file_save(struct node_file *file, const struct snapshot *snapshot,
                            enum save what);

/* A first SAVE_STORE that is only to leave the later saves less to do. It stores nothing if the
 * run's name has been used before: a few early ranks cannot tell whether by another run. */
struct saved node_file_rehearse(struct node_file *file, const struct snapshot *snapshot);

/* Leaves the working file behind if it holds anything that is not published. With `withdraw`,
 * removes all that was written instead. */
void node_file_destroy(struct node_file *file, bool withdraw);
