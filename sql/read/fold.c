#include "sql/read/fold.h"

#define MOST_KEPT 20000

static uint64_t hash_key(const char *rule, const struct node_rows *rows, const struct value *values)
{
    uint64_t hash = HASH_START;
    for (size_t i = 0; i < rows->width; i++) {
        if (rule[i] == '=')
            hash = value_has_bytes(&values[i]) ? hash_text(hash, node_rows_bytes(rows, &values[i]))
                                               : hash_number(hash, (uint64_t)values[i].integer);
    }
    return hash;
}

/* Sums beyond 64 bits are left to SQL. */
static bool can_fold(const struct fold *fold, const struct value *kept,
                     const struct node_rows *rows, const struct value *more)
{
    for (size_t i = 0; i < rows->width; i++) {
        int64_t sum;
        if (fold->rule[i] == '=') {
            if (!value_is_same(&fold->kept, &kept[i], rows, &more[i]))
                return false;
        } else if (kept[i].type != more[i].type || value_has_bytes(&more[i]) ||
                   (more[i].type == SQLITE_INTEGER &&
                    __builtin_add_overflow(kept[i].integer, more[i].integer, &sum))) {
            return false;
        }
    }
    return true;
}

static void fold_value(char rule, struct value *kept, const struct value *more)
{
    bool is_integer = more->type == SQLITE_INTEGER;
    if (rule == '=' || more->type == SQLITE_NULL)
        return;
    if (rule == '+' && is_integer)
        kept->integer += more->integer;
    else if (rule == '+')
        kept->real += more->real;
    else if ((is_integer ? more->integer < kept->integer : more->real < kept->real) ==
             (rule == '<'))
        *kept = *more;
}

static void add_row(struct fold *fold, const struct node_rows *rows, size_t row)
{
    const struct value *more = node_rows_at(rows, row);
    uint64_t hash = hash_key(fold->rule, rows, more);
    const void *place = map_get(&fold->places, hash);
    struct value *kept = place ? node_rows_at(&fold->kept, (size_t)map_int_of(place)) : NULL;
    if (kept && can_fold(fold, kept, rows, more)) {
        for (size_t i = 0; i < rows->width; i++)
            fold_value(fold->rule[i], &kept[i], &more[i]);
        return;
    }
    must_put(&fold->places, hash, map_value_of((int)fold->kept.count));
    node_rows_append(&fold->kept, rows, row);
}

static int insert_all(const struct node_rows *rows, sqlite3_stmt *insert)
{
    for (size_t row = 0; row < rows->count; row++) {
        if (node_rows_insert(rows, row, insert) < 0)
            return -1;
    }
    return 0;
}

int fold_add(struct fold *fold, const struct node_rows *rows)
{
    if (!fold->rule)
        return insert_all(rows, fold->insert);
    for (size_t row = 0; row < rows->count; row++)
        add_row(fold, rows, row);
    return fold->kept.count > MOST_KEPT ? fold_flush(fold) : 0;
}

int fold_flush(struct fold *fold)
{
    int result = insert_all(&fold->kept, fold->insert);
    node_rows_clear(&fold->kept);
    map_clear(&fold->places);
    return result;
}

void fold_clear(struct fold *fold)
{
    sqlite3_finalize(fold->insert);
    node_rows_clear(&fold->kept);
    map_clear(&fold->places);
}
