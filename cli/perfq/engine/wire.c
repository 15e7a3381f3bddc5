#include "cli/perfq/engine/wire.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "support/cleanup.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "numbers are copied as they are");

#define SMALL 0x20 /* the bit that a capital lacks */
#define MORE 0x80  /* in a byte of a length */

char wire_letter(const char *type)
{
    static const struct {
        const char *name;
        char letter;
    } types[] = {{"UInt8", 'b'},  {"Int32", 'w'},   {"Int64", 'i'},
                 {"UInt64", 'i'}, {"Float64", 'd'}, {"String", 't'}};
    for (size_t i = 0; i < LENGTH(types); i++) {
        AUTO_FREE char *nullable = must_format("Nullable(%s)", types[i].name);
        if (strcmp(type, types[i].name) == 0)
            return types[i].letter;
        if (strcmp(type, nullable) == 0)
            return (char)(types[i].letter & ~SMALL);
    }
    return 0;
}

void wire_put_length(struct bytes *bytes, uint64_t length)
{
    for (; length >= MORE; length >>= 7)
        bytes_add(bytes, &(uint8_t){(uint8_t)(length | MORE)}, 1);
    bytes_add(bytes, &length, 1);
}

void wire_put(struct bytes *bytes, char type, const struct wire_value *value)
{
    if (!(type & SMALL)) {
        bytes_add(bytes, &value->is_null, 1);
        if (value->is_null)
            return;
    }
    switch (type | SMALL) {
    case 'b':
        bytes_add(bytes, &value->integer, sizeof(uint8_t));
        break;
    case 'w':
        bytes_add(bytes, &value->integer, sizeof(int32_t));
        break;
    case 'i':
        bytes_add(bytes, &value->integer, sizeof(int64_t));
        break;
    case 'd':
        bytes_add(bytes, &value->real, sizeof(double));
        break;
    default:
        wire_put_length(bytes, value->size);
        bytes_add(bytes, value->text, value->size);
    }
}

void wire_put_text(struct bytes *bytes, const char *text)
{
    const struct wire_value value = wire_text(text);
    wire_put(bytes, 't', &value);
}

void wire_put_integer(struct bytes *bytes, char type, int64_t integer)
{
    wire_put(bytes, type, &(struct wire_value){.integer = integer});
}

void wire_put_real(struct bytes *bytes, char type, double real)
{
    const struct wire_value value = wire_real(real);
    wire_put(bytes, type, &value);
}

static inline const char *get(const char *at, const char *end, void *raw, size_t size)
{
    if ((size_t)(end - at) < size)
        return NULL;
    memcpy(raw, at, size);
    return at + size;
}

static const char *get_text(const char *at, const char *end, struct wire_value *value)
{
    for (int shift = 0; at < end && shift < 64; shift += 7) {
        value->size |= (size_t)(*at & (MORE - 1)) << shift;
        if (!(*at++ & MORE)) {
            value->text = at;
            return value->size <= (size_t)(end - at) ? at + value->size : NULL;
        }
    }
    return NULL;
}

static inline const char *get_value(const char *at, const char *end, char type,
                                    struct wire_value *value)
{
    *value = (struct wire_value){.real = NAN, .text = ""};
    if (!(type & SMALL)) {
        if (at == end || (unsigned char)*at > 1)
            return NULL;
        if ((value->is_null = *at++))
            return at;
    }
    int32_t narrow = 0;
    switch (type | SMALL) {
    case 'b':
        return get(at, end, &value->integer, sizeof(uint8_t));
    case 'w':
        at = get(at, end, &narrow, sizeof narrow);
        value->integer = narrow;
        return at;
    case 'i':
        return get(at, end, &value->integer, sizeof(int64_t));
    case 'd':
        return get(at, end, &value->real, sizeof(double));
    default:
        return get_text(at, end, value);
    }
}

const char *wire_get(const char *at, const char *end, const char *types, struct wire_value *values)
{
    for (; at && *types; types++)
        at = get_value(at, end, *types, values++);
    return at;
}

/* Only letters, digits and a few harmless marks stand for themselves. So no version of the engine
 * can find an end of the text, a comment or a parameter in it. */
char *wire_quote(const char *text, char mark)
{
    char *quoted = must_calloc(strlen(text) * strlen("\\xFF") + sizeof "''", 1), *to = quoted;
    *to++ = mark;
    for (; *text; text++) {
        char small = (char)(*text | SMALL);
        if ((small >= 'a' && small <= 'z') || strchr("0123456789_.+ ", *text))
            *to++ = *text;
        else
            to += snprintf(to, sizeof "\\xFF", "\\x%02X", (unsigned char)*text);
    }
    *to = mark;
    return quoted;
}
