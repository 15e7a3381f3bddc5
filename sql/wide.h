/* Sums that pass 64 bits, as a day's bytes or cycles on 100,000 ranks do.
 *
 * In SQL such a number is a blob of its decimal digits, with zeros in front up to a fixed length,
 * and a NUL. So it sorts above all others and by its value, and arithmetic takes it for a real. */
#pragma once

#include <sqlite3.h>

typedef __int128 wide_int;

/* Replaces SQLite's sum(), which fails beyond 64 bits. Returns SQLite's result code. */
int wide_add_sum(sqlite3 *db);

/* The digits of such a number, without the zeros. NULL for any other value. */
const char *wide_digits(sqlite3_value *value);

wide_int wide_from_digits(const char *digits);

/* An integer column, which may be such a sum. */
wide_int wide_column(sqlite3_stmt *row, int column);

void wide_bind(sqlite3_stmt *statement, int place, wide_int number);
