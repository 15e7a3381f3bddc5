/* RFC 4180. Text keeps its bytes, but for those that a spreadsheet or a terminal would act on. */
#include <stdio.h>
#include <string.h>

#include "cli/perfq/render/format.h"
#include "support/text.h"

/* Quotes do not stop a spreadsheet from running these. A number with a sign is only a number. */
static bool is_formula(const char *text)
{
    double number;
    bool has_sign = *text == '-' || *text == '+';
    return *text && strchr("=+-@\t\r", *text) && !(has_sign && text_to_decimal(text + 1, &number));
}

/* The length of the control character at the start of `text`; 0 for all else, and white space. */
static size_t control_at(const char *text)
{
    const unsigned char *bytes = (const unsigned char *)text;
    if (bytes[0] == 0xc2)
        return bytes[1] >= 0x80 && bytes[1] < 0xa0 ? 2 : 0;
    return bytes[0] == 0x7f || (bytes[0] < ' ' && !strchr("\t\r\n", bytes[0]));
}

/* Empty text is quoted, which tells it from a missing value. */
static void put_text(const char *text)
{
    bool is_quoted = !*text || strpbrk(text, ",\"\r\n");
    if (is_quoted)
        putchar_unlocked('"');
    if (is_formula(text))
        putchar_unlocked('\'');
    for (size_t hidden = 0; *text; text++) {
        hidden = hidden > 1 ? hidden - 1 : control_at(text);
        if (*text == '"')
            putchar_unlocked('"');
        putchar_unlocked(hidden ? '?' : *text);
    }
    if (is_quoted)
        putchar_unlocked('"');
}

static void put_header(struct renderer *renderer)
{
    for (size_t i = 0; i < renderer->columns.count; i++) {
        if (i > 0)
            putchar_unlocked(',');
        put_text(renderer->columns.items[i].name);
    }
    fputs_unlocked("\r\n", stdout);
}

/* Numbers are gathered here, since stdio is slow for a few bytes at a time. */
struct line {
    char *end;
    char text[8 * sizeof(struct spelling)];
};

static void flush(struct line *line)
{
    fwrite_unlocked(line->text, 1, (size_t)(line->end - line->text), stdout);
    line->end = line->text;
}

static void put_row(struct renderer *renderer)
{
    struct line line;
    line.end = line.text;
    for (size_t i = 0; i < renderer->columns.count; i++) {
        struct spelling room;
        struct cell cell = renderer->cells[i];
        const char *text = cell_for_programs(cell, renderer->columns.items[i].type, &room);
        if (i > 0)
            *line.end++ = ',';
        if (text && cell.kind != CELL_TEXT) {
            line.end = stpcpy(line.end, text);
        } else if (text || renderer->columns.count == 1) { /* readers skip an empty line */
            flush(&line);
            put_text(text ? text : "");
        }
        if (line.end > line.text + sizeof line.text - 2 * sizeof room)
            flush(&line);
    }
    line.end = mempcpy(line.end, "\r\n", 2);
    flush(&line);
}

const struct format_methods csv_format = {.begin = put_header, .row = put_row};
