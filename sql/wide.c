#include "sql/wide.h"

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#define DIGITS 32 /* for the largest integer, ten million million times */

/* Packed, since SQLite's memory is not aligned for a wide_int. */
struct __attribute__((packed)) sum {
    wide_int exact;
    double real;
    int64_t count;
    bool is_real;
};

const char *wide_digits(sqlite3_value *value)
{
    if (sqlite3_value_type(value) != SQLITE_BLOB || sqlite3_value_bytes(value) != DIGITS + 1)
        return NULL;
    const char *digits = sqlite3_value_blob(value);
    if (digits[DIGITS] || strspn(digits, "0123456789") != DIGITS)
        return NULL;
    size_t zeros = strspn(digits, "0");
    return zeros < DIGITS ? digits + zeros : NULL;
}

wide_int wide_from_digits(const char *digits)
{
    wide_int number = 0;
    for (; *digits; digits++)
        number = 10 * number + (*digits - '0');
    return number;
}

wide_int wide_column(sqlite3_stmt *row, int column)
{
    sqlite3_value *value = sqlite3_column_value(row, column);
    const char *digits = wide_digits(value);
    return digits ? wide_from_digits(digits) : sqlite3_value_int64(value);
}

static void change_sum(sqlite3_context *context, sqlite3_value *value, int sign)
{
    int type = sqlite3_value_numeric_type(value);
    struct sum *sum = type == SQLITE_NULL ? NULL : sqlite3_aggregate_context(context, sizeof *sum);
    if (!sum)
        return;
    const char *digits = type == SQLITE_BLOB ? wide_digits(value) : NULL;
    sum->count += sign;
    if (digits) {
        sum->exact += sign * wide_from_digits(digits);
    } else if (type == SQLITE_INTEGER) {
        sum->exact += sign * (wide_int)sqlite3_value_int64(value);
    } else {
        sum->real += sign * sqlite3_value_double(value);
        sum->is_real = true;
    }
}

static void add(sqlite3_context *context, int count, sqlite3_value **values)
{
    (void)count;
    change_sum(context, values[0], 1);
}

static void take_away(sqlite3_context *context, int count, sqlite3_value **values)
{
    (void)count;
    change_sum(context, values[0], -1);
}

/* False if it does not fit. */
static bool spell(wide_int number, char digits[DIGITS + 1])
{
    digits[DIGITS] = '\0';
    wide_int rest = number;
    for (int i = DIGITS; i-- > 0; rest /= 10)
        digits[i] = (char)('0' + rest % 10);
    return number >= 0 && rest == 0;
}

void wide_bind(sqlite3_stmt *statement, int place, wide_int number)
{
    char digits[DIGITS + 1];
    if (number == (int64_t)number)
        sqlite3_bind_int64(statement, place, (int64_t)number);
    else if (spell(number, digits))
        sqlite3_bind_blob(statement, place, digits, sizeof digits, SQLITE_TRANSIENT);
    else
        sqlite3_bind_double(statement, place, (double)number);
}

static void yield(sqlite3_context *context)
{
    const struct sum *sum = sqlite3_aggregate_context(context, 0);
    if (!sum || sum->count == 0)
        return;
    char digits[DIGITS + 1];
    if (!sum->is_real && sum->exact == (int64_t)sum->exact)
        sqlite3_result_int64(context, (int64_t)sum->exact);
    else if (sum->is_real || !spell(sum->exact, digits))
        sqlite3_result_double(context, sum->real + (double)sum->exact);
    else
        sqlite3_result_blob(context, digits, sizeof digits, SQLITE_TRANSIENT);
}

int wide_add_sum(sqlite3 *db)
{
    return sqlite3_create_window_function(db, "sum", 1,
                                          SQLITE_UTF8 | SQLITE_DETERMINISTIC | SQLITE_INNOCUOUS,
                                          NULL, add, yield, yield, take_away, NULL);
}
