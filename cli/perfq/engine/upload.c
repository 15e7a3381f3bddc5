#include "cli/perfq/engine/upload.h"

#include <string.h>
#include <sys/param.h>
#include <sys/random.h>
#include <time.h>

#include "cli/perfq/engine/receipts.h"
#include "cli/perfq/engine/sender.h"
#include "sql/read/node.h"
#include "support/text.h"

/* Each INSERT makes a part on every shard, which the engine must later merge. */
#define BATCH_BYTES (24 << 20)

struct batch {
    struct kept_columns columns;
    char *select, *head;
    struct bytes insert;
};

struct upload {
    struct sender sender;
    struct batch batches[KEPT_TABLES];
    struct bytes runs, receipts;
    struct fleet_reader fleet;

    /* Of the run that is being read. */
    const struct run *run;
    struct history_entry *entry;
    int64_t nodes;
    double updated;
    bool is_torn;
    struct error fault;
};

static int set_up(struct batch *batch, const struct engine *engine, const struct kept_table *table,
                  struct error *error)
{
    if (kept_columns_read(&batch->columns, engine, table, error) < 0)
        return -1;
    AUTO_FREE char *names = kept_columns_text(&batch->columns);
    /* Without an index, the rows come in the order of their key, which readers rely on. */
    batch->select = must_format("SELECT %s FROM (SELECT own.*%s FROM %s AS own NOT INDEXED%s)",
                                names, table->more, table->in_file, table->joins);
    batch->head = must_format(
        "INSERT INTO %s (user, upload, node_file, outdated, ordinal, %s) FORMAT RowBinary\n",
        table->name, names);
    return 0;
}

struct upload *upload_create(struct engine *engine, struct error *error)
{
    struct upload *upload = must_calloc(1, sizeof *upload);
    upload->sender.engine = engine;
    for (size_t i = 0; i < KEPT_TABLES; i++) {
        if (set_up(&upload->batches[i], engine, &kept_tables[i], error) < 0) {
            upload_destroy(upload);
            return NULL;
        }
    }
    return upload;
}

void upload_destroy(struct upload *upload)
{
    if (!upload)
        return;
    sender_clear(&upload->sender);
    for (size_t i = 0; i < KEPT_TABLES; i++) {
        free(upload->batches[i].select);
        free(upload->batches[i].head);
        free(upload->batches[i].insert.items);
    }
    free(upload->runs.items);
    free(upload->receipts.items);
    fleet_reader_clear(&upload->fleet);
    free(upload);
}

static void put_column(struct bytes *insert, char type, sqlite3_value *given)
{
    struct wire_value value = {.is_null = sqlite3_value_type(given) == SQLITE_NULL};
    if (wire_is_text(type)) {
        value.text = (const char *)sqlite3_value_text(given);
        value.size = (size_t)sqlite3_value_bytes(given);
    } else if (wire_is_real(type)) {
        value.real = sqlite3_value_double(given);
    } else {
        value.integer = sqlite3_value_int64(given);
    }
    wire_put(insert, type, &value);
}

/* `place` is how each row starts. */
static int add_rows(struct upload *upload, size_t table, const struct node_file *file,
                    const struct bytes *place)
{
    struct batch *batch = &upload->batches[table];
    sqlite3_stmt *row = db_prepare_kept(file->db, batch->select, &upload->fault);
    int result = SQLITE_ERROR;
    for (int64_t ordinal = 0; row && (result = sqlite3_step(row)) == SQLITE_ROW; ordinal++) {
        if (batch->insert.count == 0)
            bytes_add(&batch->insert, batch->head, strlen(batch->head));
        bytes_add(&batch->insert, place->items, place->count);
        wire_put_integer(&batch->insert, 'w', ordinal);
        for (size_t i = 0; i < batch->columns.count; i++)
            put_column(&batch->insert, batch->columns.types[i], sqlite3_column_value(row, (int)i));
        upload->entry->rows[table]++;
        if (batch->insert.count >= BATCH_BYTES &&
            sender_send(&upload->sender, &batch->insert, &upload->fault) < 0)
            return -1;
    }
    return result == SQLITE_DONE ? 0 : node_file_error(file, &upload->fault);
}

static void add_file(struct upload *upload, const struct node *node, const struct node_file *file)
{
    struct bytes place = {0};
    wire_put_text(&place, upload->run->user);
    wire_put_integer(&place, 'i', (int64_t)upload->entry->upload);
    wire_put_integer(&place, 'w', 2 * upload->nodes + (file != node->detail));
    wire_put_integer(&place, 'b', file != node->state);
    for (size_t i = 0; i < KEPT_TABLES && !upload->is_torn; i++)
        upload->is_torn = add_rows(upload, i, file, &place) < 0;
    free(place.items);
}

/* Rows that have left cannot be taken back, so it never fails and asks for another try. */
static int add_node(const struct node *node, void *context, struct error *error)
{
    (void)error;
    struct upload *upload = context;
    upload->updated = MAX(upload->updated, node->state->updated);
    if (node->detail && node->detail != node->state)
        add_file(upload, node, node->detail);
    add_file(upload, node, node->state);
    upload->nodes++;
    return 0;
}

static int read_files(struct upload *upload, struct fleet_figures *figures, struct error *error)
{
    const struct run *run = upload->run;
    AUTO_TEXTS struct texts problems = {0};
    if (fleet_reader_read(&upload->fleet, figures, run, &problems, error) < 0)
        return -1;
    node_read_all(run->directory, add_node, upload, &problems);
    if (upload->is_torn)
        return error_set(error, "%s", upload->fault.text);
    for (size_t i = 0; i < problems.count; i++) {
        if (text_starts_with(problems.items[i], "cannot read") &&
            !texts_contain(&run->problems, problems.items[i]))
            return error_set(error, "%s", problems.items[i]);
    }
    if (upload->nodes < run->nodes || upload->updated != run->updated)
        return error_set(error, "its files changed meanwhile");
    return 0;
}

int upload_add(struct upload *upload, const struct run *run, struct history_entry *entry,
               struct error *error)
{
    uint32_t random;
    if (getrandom(&random, sizeof random, 0) != sizeof random)
        return error_errno(error, "cannot draw a random number");
    entry->upload = (uint64_t)time(NULL) << 32 | random;
    memset(entry->rows, 0, sizeof entry->rows);
    upload->run = run;
    upload->entry = entry;
    upload->nodes = 0;
    upload->updated = 0;
    upload->is_torn = false;

    AUTO_FLEET_FIGURES struct fleet_figures figures = {0};
    if (read_files(upload, &figures, error) < 0)
        return sender_wait(&upload->sender, error) < 0 ? -1 : 1;
    history_put(&upload->runs, run, entry, &figures);
    upload_add_receipt(upload, run, entry);
    return 0;
}

void upload_add_receipt(struct upload *upload, const struct run *run,
                        const struct history_entry *entry)
{
    receipts_put(&upload->receipts, run, entry);
}

int upload_commit(struct upload *upload, struct error *error)
{
    for (size_t i = 0; i < KEPT_TABLES; i++) {
        if (sender_send(&upload->sender, &upload->batches[i].insert, error) < 0)
            return -1;
    }
    if (sender_send(&upload->sender, &upload->runs, error) < 0 ||
        sender_send(&upload->sender, &upload->receipts, error) < 0)
        return -1;
    return sender_wait(&upload->sender, error);
}
