/* RFC 4180. Text keeps its bytes. */
#include <stdio.h>
#include <string.h>

#include "cli/perfq/render_format.h"

/* Empty text is quoted, which tells it from a missing value. */
static void put_text(const char *text)
{
    if (*text && !strpbrk(text, ",\"\r\n")) {
        fputs_unlocked(text, stdout);
        return;
    }
    putchar_unlocked('"');
    for (; *text; text++) {
        if (*text == '"')
            putchar_unlocked('"');
        putchar_unlocked(*text);
    }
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

static void put_row(struct renderer *renderer)
{
    for (size_t i = 0; i < renderer->columns.count; i++) {
        struct spelling room;
        const char *text =
            cell_for_programs(renderer->cells[i], renderer->columns.items[i].type, &room);
        if (i > 0)
            putchar_unlocked(',');
        if (text)
            put_text(text);
        else if (renderer->columns.count == 1)
            put_text(""); /* readers skip an empty line */
    }
    fputs_unlocked("\r\n", stdout);
}

const struct format_methods csv_format = {.begin = put_header, .row = put_row};
