/* Values in ClickHouse's format RowBinary, which keeps every bit of a number and byte of a text.
 *
 * A column's type is a letter, and its capital is Nullable:
 *   b  UInt8     w  Int32     i  Int64 or UInt64     d  Float64     t  String
 */
#pragma once

#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include "support/bytes.h"

/* NULL has `is_null`, 0, NAN and "". */
struct wire_value {
    bool is_null;
    int64_t integer;
    double real;
    const char *text; /* need not end with a NUL */
    size_t size;
};

static inline struct wire_value wire_text(const char *text)
{
    return (struct wire_value){.text = text, .size = strlen(text)};
}

static inline struct wire_value wire_real(double real)
{
    return (struct wire_value){.is_null = isnan(real), .real = real};
}

static inline bool wire_is_text(char type)
{
    return type == 't' || type == 'T';
}

static inline bool wire_is_real(char type)
{
    return type == 'd' || type == 'D';
}

/* The letter for the engine's name of a type, or 0 if there is none. */
char wire_letter(const char *type);

void wire_put(struct bytes *bytes, char type, const struct wire_value *value);

/* An array is its length, and then its elements. */
void wire_put_length(struct bytes *bytes, uint64_t length);
void wire_put_text(struct bytes *bytes, const char *text);
void wire_put_integer(struct bytes *bytes, char type, int64_t integer);

/* NAN is NULL where the type allows it. */
void wire_put_real(struct bytes *bytes, char type, double real);

/* Reads a value for each letter. Returns where they end, or NULL if that is beyond `end`. */
const char *wire_get(const char *at, const char *end, const char *types, struct wire_value *values);

/* The text as a string, or with '`' as a name, of the engine's SQL. The caller frees it. */
char *wire_quote(const char *text, char mark);
