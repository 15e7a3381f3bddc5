/* What each rank of a run was doing when its node last published. Digests have all of it. */
#pragma once

#include "proto/awaited.h"
#include "support/alloc.h"
#include "support/texts.h"

#define AUTO_CENSUS CLEANUP(census_clear)

/* Numbers that a kind does not have are negative, and so is the tag of a receive that takes any. */
struct awaited {
    enum awaited_kind kind;
    int64_t peer, tag, comm, ordinal;
};

struct census_thread {
    int64_t number;
    const char *call; /* NULL outside MPI */
    const char *site, *region;
    bool polls;
    double for_s;
    ARRAY(struct awaited) awaited;
};

struct census_comm {
    int64_t id, size, begun, root;
    const char *history;
};

struct census_exchange {
    int64_t peer, sent, received;
    double sent_bytes, received_bytes;
};

enum rank_state {
    RANK_RUNNING,
    RANK_LOST,
    RANK_KILLED,
    RANK_ENDED,
    RANK_EXITED,
    RANK_STATES,
};

extern const char *const rank_state_names[RANK_STATES];

/* Figures that were not measured are NAN, and texts NULL. The table `activity` explains them. */
struct census_rank {
    int64_t rank;
    const char *node;
    enum rank_state state;
    double seen, elapsed_s;
    double mpi_share, cpu_share, messages_per_s, bytes_per_s, rss_bytes;
    bool has_finalized, has_exchanges, is_stopped, is_estimate;
    int64_t open_receives, other_threads;
    const char *asleep, *sampled;
    ARRAY(struct census_thread) threads;
    ARRAY(struct census_comm) comms;         /* by id */
    ARRAY(struct census_exchange) exchanges; /* by peer */
};

/* All zeros is an empty one. Equal texts have equal addresses. */
struct census {
    ARRAY(struct census_rank) ranks; /* by rank, each once */
    int64_t world_size, nodes;
    int64_t in_state[RANK_STATES];
    double period_s; /* the longest time between two publishes of a node */
    double latest;   /* when any rank was last seen */
    struct map texts;
};

/* False if no rank could be read. `problems` gets a line for each file that could not. */
bool census_read(struct census *census, const char *run_directory, struct texts *problems);

struct request;

/* The same for the run that the request chooses, which is a running one if there is any. */
int census_open(struct census *census, struct request *request);

void census_clear(struct census *census);

/* The first of the states that any rank is in. */
enum rank_state census_state(const struct census *census);

/* These give NULL for what is not there. */
const struct census_rank *census_rank(const struct census *census, int64_t rank);
const struct census_comm *census_comm(const struct census_rank *rank, int64_t id);

/* Zeros for a peer that it has had no message with. */
struct census_exchange census_exchange(const struct census_rank *rank, int64_t peer);
