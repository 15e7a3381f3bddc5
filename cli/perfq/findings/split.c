#include "cli/perfq/findings/split.h"

#include <math.h>

#include "sql/read/node.h"
#include "sql/reports/report_sql.h"

/* The columns of split.sql. */
enum {
    RUN,
    STARTUP,
    COMPUTE,
    MPI,
    OMP,
    IO,
    PARALLEL,
    LOAD_BALANCE,
    COMMUNICATION,
    MEMORY,
    MEMORY_RANK,
    HAS_FILES,
    HAS_QUEUE,
    HAS_SAMPLES,
    WHY_NO_COUNTERS,
    ESTIMATED
};

int split_prepare(struct request *request)
{
    /* Only so that one pass over the nodes reads all that is needed. */
    AUTO_STATEMENT sqlite3_stmt *needs =
        request_query(request, "SELECT 1 FROM rank_usage, merged_routine_sums, merged_sampled_sums,"
                               " merged_sampling_sums, merged_cycles, merged_stalls");
    return needs ? merge_keep(request->merge, "run_split", &request->error) : -1;
}

static void note_unmeasured(struct split *split, sqlite3_stmt *row)
{
    struct texts *list = &split->unmeasured;
    if (isnan(split->omp_s))
        texts_add(list, "OpenMP (add -g omp)");
    if (!sqlite3_column_int(row, HAS_FILES))
        texts_add(list, "I/O%s (add -g io)", isnan(split->io_s) ? "" : " other than MPI's");
    if (!sqlite3_column_int(row, HAS_SAMPLES))
        texts_add(list, "functions (sampling was off)");
    if (!sqlite3_column_int(row, HAS_QUEUE))
        texts_add(list, "waiting for a CPU (the kernel did not tell)");
    if (sqlite3_column_type(row, WHY_NO_COUNTERS) != SQLITE_NULL)
        texts_add(list, "hardware counters (%s)", row_text(row, WHY_NO_COUNTERS));
}

int split_read(struct split *split, struct request *request)
{
    AUTO_STATEMENT sqlite3_stmt *row =
        split_prepare(request) < 0 ? NULL : request_row(request, sql_reports_split);
    if (!row)
        return -1;
    bool has_mpi = request->status.has_mpi;
    *split = (struct split){
        .run_s = row_real(row, RUN),
        .startup_s = row_real(row, STARTUP),
        .compute_s = row_real(row, COMPUTE),
        .mpi_s = row_real(row, MPI),
        .omp_s = row_real(row, OMP),
        .io_s = row_real(row, IO),
        .parallel = has_mpi ? row_real(row, PARALLEL) : NAN,
        .load_balance = has_mpi ? row_real(row, LOAD_BALANCE) : NAN,
        .communication = has_mpi ? row_real(row, COMMUNICATION) : NAN,
        .max_rss_bytes = row_real(row, MEMORY),
        .max_rss_rank = sqlite3_column_int64(row, MEMORY_RANK),
        .is_estimate = sqlite3_column_int(row, ESTIMATED),
    };
    note_unmeasured(split, row);
    return 0;
}

json_t *split_json(const struct split *split)
{
    json_t *unmeasured = json_array();
    for (size_t i = 0; i < split->unmeasured.count; i++)
        json_array_append_new(unmeasured, json_from_text(split->unmeasured.items[i]));
    json_t *times =
        json_pack("{s:o, s:o, s:o, s:o, s:o, s:o, s:b}", "run_s", json_from_measure(split->run_s),
                  "startup_s", json_from_measure(split->startup_s), "compute_s",
                  json_from_measure(split->compute_s), "mpi_s", json_from_measure(split->mpi_s),
                  "omp_s", json_from_measure(split->omp_s), "io_s", json_from_measure(split->io_s),
                  "estimated", split->is_estimate);
    json_t *efficiency =
        json_pack("{s:o, s:o, s:o}", "parallel", json_from_measure(split->parallel), "load_balance",
                  json_from_measure(split->load_balance), "communication",
                  json_from_measure(split->communication));
    json_t *memory = isnan(split->max_rss_bytes)
                         ? json_null()
                         : json_pack("{s:I, s:I}", "bytes", (json_int_t)split->max_rss_bytes,
                                     "rank", (json_int_t)split->max_rss_rank);
    return json_pack("{s:o, s:o, s:o, s:o}", "split", times, "efficiency", efficiency,
                     "peak_memory", memory, "not_measured", unmeasured);
}

void split_clear(struct split *split)
{
    texts_clear(&split->unmeasured);
}
