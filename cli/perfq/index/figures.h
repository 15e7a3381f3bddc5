/* What `perfq fleet` keeps of one run, beside the facts in `struct run` (job, program, user, start,
 * ranks, nodes). The figures are those of `perfq summary`. NAN is "not measured". */
#pragma once

#include "sql/find/run.h"
#include "sql/read/usage.h"
#include "support/alloc.h"
#include "support/error.h"

#define AUTO_FLEET_FIGURES CLEANUP(fleet_figures_clear)

struct fleet_node {
    char *name;
    double run_s, mpi_s; /* as for the run, of this node's average rank */
    double ratio; /* its time to compute over the median node's; NAN with nothing to compare */
    bool is_slow; /* by the thresholds of the finding slow_node */
};

/* The run's node seconds are `nodes.count` times `elapsed_s`. All but that need MPI: `run_s`,
 * `mpi_s`, `imbalance_s` and `load_balance` are all measured, or none is. */
struct fleet_figures {
    double elapsed_s;    /* of the longest rank, as in `perfq jobs` */
    double run_s;        /* the average rank's time after start-up */
    double mpi_s;        /* of that, what it spent in MPI */
    double imbalance_s;  /* how much longer the busiest rank computes than the average one */
    double load_balance; /* from 0 to 1 */
    ARRAY(struct fleet_node) nodes; /* by name, each name once */
};

/* The run lacks its directory, launchers and problems. `figures` may be NULL unless they were
 * wanted. Both last only for the call. A failure ends the walk. */
typedef int run_visitor(const struct run *run, const struct fleet_figures *figures, void *context);

/* For many runs: it keeps the compiled queries. All zeros is a new one. */
struct fleet_reader {
    sqlite3 *db;
    char *ranks_sql;
    struct usage usage;
    struct node_rows rows;
    bool has_mpi;
};

/* `warnings` gets a line for each file that cannot be read. Clear the figures either way. */
int fleet_reader_read(struct fleet_reader *reader, struct fleet_figures *figures,
                      const struct run *run, struct texts *warnings, struct error *error);
void fleet_reader_clear(struct fleet_reader *reader);

void fleet_figures_clear(struct fleet_figures *figures);
