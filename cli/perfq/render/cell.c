#include "cli/perfq/render/cell.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <time.h>

#define BAR_WIDTH 20
#define BILLION 1000000000

struct cell cell_from_row(sqlite3_stmt *row, int column)
{
    sqlite3_value *value = sqlite3_column_value(row, column);
    int type = sqlite3_value_type(value);
    if (type == SQLITE_INTEGER)
        return cell_integer(sqlite3_value_int64(value));
    if (type == SQLITE_FLOAT && isfinite(sqlite3_value_double(value)))
        return cell_real(sqlite3_value_double(value));
    if (type == SQLITE_FLOAT || type == SQLITE_NULL)
        return cell_missing();
    const char *digits = wide_digits(value);
    if (digits)
        return (struct cell){.kind = CELL_DIGITS, .text = digits};
    const char *text = (const char *)sqlite3_value_text(value);
    return cell_text(text ? text : "");
}

static PRINTF(2, 3) char *spell(struct spelling *room, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(room->text, sizeof room->text, format, arguments);
    va_end(arguments);
    return room->text;
}

/* Not printf, which would dominate a large CSV. Writes backwards from `at`. */
static inline char *spell_before(char *at, uint64_t rest)
{
#define TEN(tens)                                                                             \
    tens "0", tens "1", tens "2", tens "3", tens "4", tens "5", tens "6", tens "7", tens "8", \
        tens "9"
    static const char pairs[100][3] = {TEN("0"), TEN("1"), TEN("2"), TEN("3"), TEN("4"),
                                       TEN("5"), TEN("6"), TEN("7"), TEN("8"), TEN("9")};
#undef TEN
    for (; rest >= 100; rest /= 100)
        memcpy(at -= 2, pairs[rest % 100], 2);
    memcpy(at - 2, pairs[rest], 2);
    return at - (rest >= 10 ? 2 : 1);
}

static char *spelling_end(struct spelling *room)
{
    char *end = room->text + sizeof room->text - 1;
    *end = '\0';
    return end;
}

static char *sign_before(char *at, bool is_negative)
{
    at[-1] = '-';
    return at - is_negative;
}

static const char *spell_integer(wide_int integer, bool grouped, struct spelling *room)
{
    char *at = spelling_end(room);
    wide_int rest = integer < 0 ? -integer : integer;
    for (; grouped && rest >= 1000; rest /= 1000) {
        at = spell_before(at, (uint64_t)(1000 + rest % 1000));
        *at = ',';
    }
    for (; rest >> 64; rest /= 10)
        *--at = (char)('0' + rest % 10);
    return sign_before(spell_before(at, (uint64_t)rest), integer < 0);
}

/* As few digits as give the same number back. */
static const char *spell_real(double real, struct spelling *room)
{
    for (int digits = 15; digits < 17; digits++) {
        if (strtod(spell(room, "%.*g", digits, real), NULL) == real)
            return room->text;
    }
    return spell(room, "%.17g", real);
}

/* Nine decimals keep a nanosecond. */
static const char *spell_decimal(double real, struct spelling *room)
{
    if (fabs(real) >= 1e18)
        return spell_real(real, room);
    if (real == trunc(real))
        return spell_integer((int64_t)real, false, room);
    /* The fraction has 53 bits at most, so this rounds as printf does, in a tenth of its time. */
    int exponent;
    int64_t whole = (int64_t)fabs(real);
    wide_int scaled = (int64_t)(frexp(fabs(real) - (double)whole, &exponent) * 0x1p53);
    int shift = MIN(53 - exponent, 120);
    scaled *= BILLION;
    scaled += ((wide_int)1 << (shift - 1)) - 1 + (scaled >> shift & 1);
    int64_t billionths = (int64_t)(scaled >> shift);

    char *at = spelling_end(room);
    if (billionths % BILLION) {
        char *end = at;
        at = spell_before(end, (uint64_t)(BILLION + billionths));
        *at = '.';
        while (end[-1] == '0')
            *--end = '\0';
    }
    return sign_before(spell_before(at, (uint64_t)(whole + billionths / BILLION)), real < 0);
}

/* For a cell that is a whole number. */
static wide_int integer_of(struct cell cell)
{
    if (cell.kind == CELL_DIGITS)
        return wide_from_digits(cell.text);
    return cell.kind == CELL_WIDE ? *cell.wide : cell.integer;
}

void cell_bind(struct cell cell, sqlite3_stmt *statement, int place)
{
    if (cell.kind == CELL_MISSING)
        sqlite3_bind_null(statement, place);
    else if (cell.kind == CELL_REAL)
        sqlite3_bind_double(statement, place, cell.real);
    else if (cell.kind == CELL_TEXT)
        sqlite3_bind_text(statement, place, cell.text, -1, SQLITE_TRANSIENT);
    else
        wide_bind(statement, place, integer_of(cell));
}

double cell_number(struct cell cell)
{
    if (cell.kind == CELL_MISSING || cell.kind == CELL_TEXT)
        return NAN;
    if (cell.kind == CELL_INTEGER)
        return (double)cell.integer;
    return cell.kind == CELL_REAL ? cell.real : (double)integer_of(cell);
}

static int order_of(struct cell a, struct cell b)
{
    if (a.kind == CELL_TEXT && b.kind == CELL_TEXT)
        return strcmp(a.text, b.text);
    if (a.kind == CELL_TEXT || b.kind == CELL_TEXT)
        return a.kind == CELL_TEXT ? 1 : -1;
    if (a.kind == CELL_REAL || b.kind == CELL_REAL)
        return (cell_number(a) > cell_number(b)) - (cell_number(a) < cell_number(b));
    return (integer_of(a) > integer_of(b)) - (integer_of(a) < integer_of(b));
}

int cell_compare(struct cell a, struct cell b, bool downwards)
{
    if (a.kind == CELL_MISSING || b.kind == CELL_MISSING)
        return (a.kind == CELL_MISSING) - (b.kind == CELL_MISSING);
    return downwards ? -order_of(a, b) : order_of(a, b);
}

static const char *spell_moment(double moment, bool local, struct spelling *room)
{
    time_t seconds = fabs(moment) < 1e15 ? (time_t)moment : 0;
    struct tm parts = {0};
    if (local && localtime_r(&seconds, &parts))
        strftime(room->text, sizeof room->text, "%Y-%m-%d %H:%M", &parts);
    else
        strftime(room->text, sizeof room->text, "%FT%TZ", gmtime_r(&seconds, &parts));
    return room->text;
}

const char *cell_for_programs(struct cell cell, enum column_type type, struct spelling *room)
{
    if (cell.kind == CELL_MISSING)
        return NULL;
    if (cell.kind == CELL_TEXT)
        return cell.text;
    if (type == COLUMN_MOMENT)
        return spell_moment(cell_number(cell), false, room);
    if (type == COLUMN_FLAG || type == COLUMN_MARK)
        return cell_number(cell) != 0 ? "true" : "false";
    if (cell.kind == CELL_INTEGER && cell.integer >= 0) /* most cells, without wide arithmetic */
        return spell_before(spelling_end(room), (uint64_t)cell.integer);
    if (cell.kind != CELL_REAL)
        return spell_integer(integer_of(cell), false, room);
    bool has_any_size = type == COLUMN_ANY || type == COLUMN_MEASURE || type == COLUMN_HOURS;
    return has_any_size ? spell_real(cell.real, room) : spell_decimal(cell.real, room);
}

static const char *spell_three_digits(double value, const char *unit, struct spelling *room)
{
    return spell(room, "%.*f %s", (value < 99.95) + (value < 9.995), value, unit);
}

static const char *spell_bytes(double bytes, struct spelling *room)
{
    static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    size_t unit = 0;
    for (; bytes >= 1023.5 && unit + 1 < LENGTH(units); unit++)
        bytes /= 1024;
    if (bytes == trunc(bytes) || unit == 0)
        return bytes == 0 ? "0" : spell(room, "%.0f %s", bytes, units[unit]);
    return spell_three_digits(bytes, units[unit], room);
}

static const char *spell_duration(double seconds, struct spelling *room)
{
    static const char *const units[] = {"s", "ms", "µs", "ns"};
    size_t unit = 0;
    for (; seconds > 0 && seconds < 0.9995 && unit + 1 < LENGTH(units); unit++)
        seconds *= 1000;
    return spell_three_digits(seconds, units[unit], room);
}

/* A count in full, and anything else with four digits or all that come before its point. */
static const char *spell_measure(struct cell cell, struct spelling *room)
{
    if (cell.kind != CELL_REAL)
        return spell_integer(integer_of(cell), true, room);
    if (fabs(cell.real) >= 999.95 && fabs(cell.real) < 1e18)
        return spell_integer(llround(cell.real), true, room);
    return spell(room, "%.4g", cell.real);
}

static const char *spell_thousandths(double value, struct spelling *room)
{
    return value > 0 && value < 0.0005 ? "<0.001" : spell(room, "%.3f", value);
}

static const char *spell_bar(double share, struct spelling *room)
{
    char *end = room->text;
    for (int i = 0; i < BAR_WIDTH; i++)
        end = stpcpy(end, i + 0.5 <= share * BAR_WIDTH ? "█" : "·");
    return room->text;
}

const char *cell_for_people(struct cell cell, enum column_type type, struct spelling *room)
{
    if (cell.kind == CELL_MISSING || cell.kind == CELL_TEXT)
        return cell.kind == CELL_TEXT ? cell.text : "-";
    double number = cell_number(cell);
    switch (type) {
    case COLUMN_MEASURE:
        return spell_measure(cell, room);
    case COLUMN_BYTES:
        return spell_bytes(number, room);
    case COLUMN_SECONDS:
        return spell_thousandths(number, room);
    case COLUMN_HOURS:
        return number < 999.9995 ? spell_thousandths(number, room) : spell_measure(cell, room);
    case COLUMN_SPREAD:
        return spell(room, "± %.3f", number);
    case COLUMN_DURATION:
        return spell_duration(number, room);
    case COLUMN_PERCENT:
        return spell(room, "%.1f%%", number);
    case COLUMN_FLAG:
        return number != 0 ? "yes" : "no";
    case COLUMN_MARK:
        return number != 0 ? "~" : "";
    case COLUMN_BAR:
        return spell_bar(number, room);
    case COLUMN_MOMENT:
        return spell_moment(number, true, room);
    default:
        return cell.kind != CELL_REAL ? spell_integer(integer_of(cell), type == COLUMN_COUNT, room)
                                      : spell(room, "%.9g", number);
    }
}
