#include "cli/perfq/html/packed.h"
#include "cli/perfq/html/parts.h"
#include "sql/reports/report_sql.h"

#define MOST_CELLS 120000
#define ROOM 1600000

/* The columns of html-peers.sql. */
enum {
    KIND,
    SOURCE,
    TARGET,
    MESSAGES,
    BYTES
};

static const char *const kinds[] = {"p2p", "rma", "shmem"};

/* What one block of ranks sent to another. */
struct block {
    int64_t kind, row, column;
    int64_t messages, bytes;
};

struct matrix {
    int shift; /* a block is 2^shift ranks wide */
    ARRAY(struct block) blocks;
    struct map places;
};

static void matrix_clear(struct matrix *matrix)
{
    free(matrix->blocks.items);
    map_clear(&matrix->places);
}

static int64_t sum_or_most(int64_t a, int64_t b)
{
    int64_t sum;
    return __builtin_add_overflow(a, b, &sum) ? INT64_MAX : sum;
}

static uint64_t key_of(const struct block *block)
{
    return (uint64_t)block->kind << 62 | (uint64_t)block->row << 31 | (uint64_t)block->column;
}

static void add_block(struct matrix *matrix, struct block block)
{
    void *known = map_get(&matrix->places, key_of(&block));
    if (!known) {
        must_put(&matrix->places, key_of(&block), map_value_of((int)matrix->blocks.count));
        *array_push(&matrix->blocks) = block;
        return;
    }
    struct block *sum = &matrix->blocks.items[map_int_of(known)];
    sum->messages = sum_or_most(sum->messages, block.messages);
    sum->bytes = sum_or_most(sum->bytes, block.bytes);
}

static void double_blocks(struct matrix *matrix)
{
    CLEANUP(matrix_clear) struct matrix finer = *matrix;
    *matrix = (struct matrix){.shift = finer.shift + 1};
    for (size_t i = 0; i < finer.blocks.count; i++) {
        struct block block = finer.blocks.items[i];
        block.row /= 2;
        block.column /= 2;
        add_block(matrix, block);
    }
}

static int read_pairs(struct matrix *matrix, struct request *request)
{
    AUTO_WALK struct walk *walk =
        request_walk(request, (struct walk_query){sql_reports_html_peers, WALK_ANY,
                                                  sql_reports_html_peers_on_node});
    if (!walk)
        return -1;
    for (sqlite3_stmt *row; (row = walk_next(walk));) {
        add_block(matrix, (struct block){
                              .kind = sqlite3_column_int64(row, KIND),
                              .row = sqlite3_column_int64(row, SOURCE) >> matrix->shift,
                              .column = sqlite3_column_int64(row, TARGET) >> matrix->shift,
                              .messages = sqlite3_column_int64(row, MESSAGES),
                              .bytes = sqlite3_column_int64(row, BYTES),
                          });
        while (matrix->blocks.count > MOST_CELLS)
            double_blocks(matrix);
    }
    return request_check_walk(request, walk);
}

static int by_place(const void *a, const void *b)
{
    return (key_of(a) > key_of(b)) - (key_of(a) < key_of(b));
}

/* A cell is its distance from the one before, counted along the rows; its messages; its bytes. */
static void add_kind(json_t *list, const struct matrix *matrix, int64_t kind, int64_t side)
{
    CLEANUP(packed_clear) struct packed cells = {0};
    int64_t last = 0;
    for (size_t i = 0; i < matrix->blocks.count; i++) {
        const struct block *block = &matrix->blocks.items[i];
        if (block->kind != kind)
            continue;
        packed_add(&cells, block->row * side + block->column - last);
        packed_add(&cells, block->messages);
        packed_add(&cells, block->bytes);
        last = block->row * side + block->column;
    }
    if (cells.count > 0)
        json_array_append_new(
            list, json_pack("{s:s, s:o}", "kind", kinds[kind], "cells", packed_json(&cells)));
}

/* Leaves `places` stale. */
static json_t *matrix_json(struct matrix *matrix, int64_t ranks)
{
    int64_t side = ((ranks - 1) >> matrix->shift) + 1;
    qsort(matrix->blocks.items, matrix->blocks.count, sizeof(struct block), by_place);
    json_t *list = json_array();
    for (size_t kind = 0; kind < LENGTH(kinds); kind++)
        add_kind(list, matrix, (int64_t)kind, side);
    return json_pack("{s:I, s:I, s:o}", "block", (json_int_t)1 << matrix->shift, "side",
                     (json_int_t)side, "kinds", list);
}

json_t *part_matrix(struct request *request)
{
    CLEANUP(matrix_clear) struct matrix matrix = {0};
    if (read_pairs(&matrix, request) < 0)
        return NULL;
    if (matrix.blocks.count == 0 && request_lacks_detail(request))
        return value_missing(NO_DETAIL, NULL);
    if (matrix.blocks.count == 0)
        return value_missing(request->status.has_mpi
                                 ? "No point-to-point or one-sided messages were seen. The bytes "
                                   "of collectives are in the profile."
                                 : "No MPI calls were seen in this run.",
                             NULL);
    json_auto_t *nodes = value_of_query(request, sql_reports_html_nodes, SIZE_MAX);
    if (!nodes)
        return NULL;
    for (;; double_blocks(&matrix)) {
        json_auto_t *part = matrix_json(&matrix, request->status.ranks_expected);
        if (value_size(part) > ROOM)
            continue;
        json_object_set(part, "nodes", nodes);
        return TAKE(part);
    }
}
