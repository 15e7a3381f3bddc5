/* One object, with a row on each line. Numbers are spelt as in CSV. */
#include <stdio.h>
#include <string.h>

#include "cli/perfq/render/format.h"
#include "cli/perfq/render/width.h"
#include "support/text.h"

#define DUMP_FLAGS (JSON_ENCODE_ANY | JSON_REAL_PRECISION(15))

/* JSON allows the C1 controls as they are, but a terminal would act on them. */
static char *dump(const json_t *value)
{
    char *text = json_dumps(value, DUMP_FLAGS);
    AUTO_FREE char *printable = must_strdup(text);
    text_make_printable(printable);
    if (strcmp(text, printable) == 0)
        return text;
    free(text);
    return json_dumps(value, DUMP_FLAGS | JSON_ENSURE_ASCII);
}

static void put_json(const json_t *value)
{
    AUTO_FREE char *text = dump(value);
    fputs_unlocked(text, stdout);
}

static void begin(struct renderer *renderer)
{
    for (size_t i = 0; i < renderer->columns.count; i++) {
        json_auto_t *name = json_from_text(renderer->columns.items[i].name);
        AUTO_FREE char *key = dump(name);
        texts_add(&renderer->kept, "%s%s: ", i > 0 ? ", " : "", key);
    }
    fputs("{\"rows\": [", stdout);
}

static bool needs_escapes(const char *text)
{
    for (; *text; text++) {
        if (*text < ' ' || *text > '~' || *text == '"' || *text == '\\')
            return true;
    }
    return false;
}

/* The library is slow for the hundreds of megabytes that the paths of a deep tree come to. */
static void put_text(const char *text)
{
    if (text && !needs_escapes(text)) {
        printf("\"%s\"", text);
        return;
    }
    json_auto_t *value = json_from_text(text);
    put_json(value);
}

static void put_value(struct cell cell, enum column_type type)
{
    struct spelling room;
    const char *text = cell_for_programs(cell, type, &room);
    if (!text || cell.kind == CELL_TEXT || type == COLUMN_MOMENT)
        put_text(text);
    else
        fputs_unlocked(text, stdout);
}

static void put_row(struct renderer *renderer)
{
    fputs_unlocked(renderer->rows > 0 ? ",\n  {" : "\n  {", stdout);
    for (size_t i = 0; i < renderer->columns.count; i++) {
        fputs_unlocked(renderer->kept.items[i], stdout);
        put_value(renderer->cells[i], renderer->columns.items[i].type);
    }
    putchar_unlocked('}');
}

static void end(struct renderer *renderer, json_t *beside)
{
    fputs(renderer->rows > 0 ? "\n ]" : "]", stdout);
    const char *key;
    json_t *value;
    json_object_foreach (beside, key, value) {
        printf(",\n \"%s\": ", key);
        put_json(value);
    }
    fputs("}\n", stdout);
}

const struct format_methods json_format = {.begin = begin, .row = put_row, .end = end};
