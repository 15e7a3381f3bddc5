#include "cli/perfq/engine/engine.h"

#include <inttypes.h>
#include <string.h>
#include <sys/mman.h>

#include "cli/perfq/engine/exception.h"
#include "cli/perfq/engine/http.h"
#include "sql/layout.h"
#include "support/text.h"

/* A server that fails after it has sent status 200 goes on with the text of its exception. Each row
 * is asked to start with this byte, which no such text does. */
#define ROW_MARK 1
#define SELECT "SELECT "
#define RESIDENT_BYTES (4 << 20) /* of an answer, roughly */

struct engine {
    struct account account;
    struct http *http;
    char *url, *database;
    bool is_checked; /* until then, no query gives the engine much to do */
    ARRAY(struct engine_column) columns;
};

struct engine *engine_create(const char *url, const char *credentials, struct error *error)
{
    AUTO_ENGINE struct engine *engine = must_calloc(1, sizeof *engine);
    if (account_read(&engine->account, credentials, error) < 0)
        return NULL;
    url = url ? url : engine->account.url;
    if (!url) {
        error_set(error, "no engine is named by --engine, PERFD_ENGINE or the credentials file");
        return NULL;
    }
    if (!(engine->http = http_create(url, &engine->account, error)))
        return NULL;
    engine->url = must_strdup(url);
    engine_use(engine, engine->account.database);
    return TAKE(engine);
}

void engine_destroy(struct engine *engine)
{
    if (!engine)
        return;
    http_destroy(engine->http);
    account_clear(&engine->account);
    for (size_t i = 0; i < engine->columns.count; i++) {
        free(engine->columns.items[i].table);
        free(engine->columns.items[i].name);
    }
    free(engine->columns.items);
    free(engine->url);
    free(engine->database);
    free(engine);
}

const char *engine_url(const struct engine *engine)
{
    return engine->url;
}

const char *engine_database(const struct engine *engine)
{
    return engine->account.database;
}

const struct account *engine_account(const struct engine *engine)
{
    return &engine->account;
}

const struct engine_column *engine_columns(const struct engine *engine)
{
    return engine->columns.items;
}

void engine_use(struct engine *engine, const char *database)
{
    free(engine->database);
    engine->database = must_strdup(database);
}

static int post(struct engine *engine, struct http_request request, struct error *error)
{
    struct bytes query = {0};
    bytes_add(&query, "database=", strlen("database="));
    AUTO_FREE char *database = layout_escape(engine->database);
    for (const char *at = database; *at; at++)
        bytes_add(&query, *at == '+' ? "%2B" : at, *at == '+' ? strlen("%2B") : 1);
    bytes_add_text(&query, request.query);
    request.query = query.items;
    request.timeout_s = engine->is_checked || !request.answer ? engine->account.timeout_s
                                                              : engine->account.first_timeout_s;
    int result = http_post(engine->http, &request, error);
    free(query.items);
    return result;
}

int engine_run(struct engine *engine, const char *sql, struct error *error)
{
    return post(engine, (struct http_request){"", sql, strlen(sql), NULL, 0}, error);
}

/* By default, the server would take the rows for a shard that is down, and send them later. */
int engine_insert(struct engine *engine, const struct bytes *body, struct error *error)
{
    static const char settings[] = "&insert_distributed_sync=1&skip_unavailable_shards=0";
    return post(engine, (struct http_request){settings, body->items, body->count, NULL, 0}, error);
}

static FILE *open_spool(struct error *error)
{
    const char *directory = text_from_environment("TMPDIR");
    AUTO_FREE char *path = must_format("%s/perfq-XXXXXX", directory ? directory : P_tmpdir);
    int fd = mkstemp(path);
    FILE *spool = fd >= 0 && unlink(path) == 0 ? fdopen(fd, "w+") : NULL;
    if (!spool)
        error_errno(error, "cannot make %s (TMPDIR names its directory)", path);
    return spool;
}

int engine_broke_off(const struct engine *engine, struct error *error)
{
    return error_set(error, "the answer of the engine at %s breaks off", engine->url);
}

static int check_rows(struct engine *engine, struct engine_answer *answer, struct error *error)
{
    struct wire_value row[ENGINE_MOST_COLUMNS];
    for (const char *at = answer->start; at != answer->end; answer->rows++) {
        if (*at != ROW_MARK)
            return exception_tell(engine->url, at, (size_t)(answer->end - at), error);
        if (!(at = engine_answer_row(answer, at, row)))
            return engine_broke_off(engine, error);
    }
    return 0;
}

int engine_fetch(struct engine *engine, const char *sql, const char *types,
                 struct engine_answer *answer, struct error *error)
{
    *answer = (struct engine_answer){0};
    if (!text_starts_with(sql, SELECT) || strlen(types) > ENGINE_MOST_COLUMNS)
        return error_set(error, "this is no query for the engine: %s", sql);
    snprintf(answer->types, sizeof answer->types, "%s", types);
    AUTO_FREE char *marked =
        must_format(SELECT "%d AS row_mark, %s\nFORMAT RowBinary", ROW_MARK, sql + strlen(SELECT));
    FILE *spool = open_spool(error);
    if (!spool)
        return -1;
    int result = post(engine, (struct http_request){"", marked, strlen(marked), spool, 0}, error);
    off_t size = ftello(spool);
    if (result == 0 && size > 0) {
        const char *start = mmap(NULL, (size_t)size, PROT_READ, MAP_PRIVATE, fileno(spool), 0);
        if (start == MAP_FAILED) {
            result = error_errno(error, "cannot read the engine's answer");
        } else {
            answer->start = start;
            answer->end = start + size;
        }
    }
    fclose(spool);
    return result < 0 ? -1 : check_rows(engine, answer, error);
}

const char *engine_answer_row(const struct engine_answer *answer, const char *at,
                              struct wire_value *row)
{
    const char *next = wire_get(at + 1, answer->end, answer->types, row);
    /* Pages that are given back are read from the file again, so earlier texts stay valid. */
    if (next && (uintptr_t)next / RESIDENT_BYTES != (uintptr_t)at / RESIDENT_BYTES)
        madvise((void *)answer->start, (size_t)(answer->end - answer->start), MADV_DONTNEED);
    return next;
}

void engine_answer_clear(struct engine_answer *answer)
{
    if (answer->start)
        munmap((void *)answer->start, (size_t)(answer->end - answer->start));
    *answer = (struct engine_answer){0};
}

static void end_texts(struct wire_value *row, size_t count, struct bytes *room)
{
    room->count = 0;
    for (size_t i = 0; i < count; i++) {
        bytes_add(room, row[i].text, row[i].size);
        bytes_add(room, "", 1);
    }
    for (size_t i = 0, at = 0; i < count; at += row[i++].size + 1)
        row[i].text = room->items + at;
}

int engine_select(struct engine *engine, const char *sql, const char *types, engine_visitor *visit,
                  void *context, struct error *error)
{
    AUTO_ANSWER struct engine_answer answer;
    int result = engine_fetch(engine, sql, types, &answer, error);
    struct wire_value row[ENGINE_MOST_COLUMNS];
    struct bytes room = {0};
    for (const char *at = answer.start; result == 0 && at != answer.end;) {
        at = engine_answer_row(&answer, at, row);
        end_texts(row, strlen(types), &room);
        result = visit(row, context, error);
    }
    free(room.items);
    return result;
}

static int take_number(const struct wire_value *row, void *context, struct error *error)
{
    (void)error;
    *(int64_t *)context = row[0].integer;
    return 0;
}

int engine_number(struct engine *engine, const char *sql, int64_t *number, struct error *error)
{
    *number = 0;
    return engine_select(engine, sql, "i", take_number, number, error);
}

static int take_column(const struct wire_value *row, void *context, struct error *error)
{
    (void)error;
    struct engine *engine = context;
    *array_push(&engine->columns) = (struct engine_column){
        must_strdup(row[0].text), must_strdup(row[1].text), wire_letter(row[2].text)};
    return 0;
}

static int lacks_tables(const struct engine *engine, struct error *error)
{
    return error_set(error,
                     "the engine at %s has no tables in the database %s that this account may see "
                     "(see: perfq push --init)",
                     engine->url, engine->account.database);
}

/* An account that only reads may change no setting, so all that perfq can do is to refuse. */
static int refuse_setting(const struct wire_value *row, void *context, struct error *error)
{
    return error_set(error,
                     "this account's profile on %s has %s = %s, so a part of an answer could pass "
                     "for the whole",
                     engine_url(context), row[0].text, row[1].text);
}

static int check_format(const struct wire_value *row, void *context, struct error *error)
{
    int64_t format = row[0].integer;
    if (format == ENGINE_FORMAT)
        return 0;
    return error_set(error, "the engine at %s has format %" PRId64 ", and this perfq needs %d (%s)",
                     engine_url(context), format, ENGINE_FORMAT,
                     format < ENGINE_FORMAT ? "see: perfq push --init" : "use a newer perfd");
}

int engine_check(struct engine *engine, struct error *error)
{
    static const char lossy_settings[] =
        "SELECT name, value FROM system.settings"
        " WHERE (name IN ('skip_unavailable_shards', 'limit', 'offset') AND value != '0')"
        " OR (name LIKE '%overflow_mode%' AND value IN ('break', 'any'))";
    AUTO_FREE char *database = wire_quote(engine->account.database, '\'');
    AUTO_FREE char *columns =
        must_format("SELECT table, name, type FROM system.columns WHERE database = %s", database);
    engine_use(engine, "system");
    if (engine_select(engine, lossy_settings, "tt", refuse_setting, engine, error) < 0 ||
        engine_select(engine, columns, "ttt", take_column, engine, error) < 0)
        return -1;
    if (engine->columns.count == 0)
        return lacks_tables(engine, error);
    *array_push(&engine->columns) = (struct engine_column){0};
    engine_use(engine, engine->account.database);
    if (engine_select(engine, "SELECT max(number) FROM migrations", "w", check_format, engine,
                      error) < 0)
        return -1;
    engine->is_checked = true;
    return 0;
}

struct engine *engine_open(const char *url, const char *credentials, struct error *error)
{
    AUTO_ENGINE struct engine *engine = engine_create(url, credentials, error);
    return !engine || engine_check(engine, error) < 0 ? NULL : TAKE(engine);
}
