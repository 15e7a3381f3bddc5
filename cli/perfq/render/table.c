/* Aligned columns within the terminal's width, and a note of whatever that cost. */
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

#include "cli/perfq/render/format.h"
#include "cli/perfq/render/output.h"
#include "cli/perfq/render/width.h"

/* Text is cut to the first width before spare columns go, and to the second before others do. */
#define ROOMY_TEXT 32
#define TIGHT_TEXT 12

/* A column as it is printed. */
struct slot {
    const struct column *column;
    size_t width;
    bool hidden;
};

struct table {
    const struct renderer *renderer;
    struct slot *slots;
    size_t count;
    struct texts dropped;
    bool shortened;
};

/* The headings are kept as row 0. */
static void keep_headings(struct renderer *renderer)
{
    for (size_t i = 0; i < renderer->columns.count; i++)
        *array_push(&renderer->kept) = utf8_printable(renderer->columns.items[i].heading);
}

static void keep_row(struct renderer *renderer)
{
    for (size_t i = 0; i < renderer->columns.count; i++) {
        struct column *column = &renderer->columns.items[i];
        struct cell cell = renderer->cells[i];
        if (cell.kind != CELL_MISSING && (column->type != COLUMN_MARK || cell.integer))
            column->flags &= ~(unsigned)IF_ANY;
        if (cell.kind == CELL_TEXT && column->type == COLUMN_ANY)
            column->type = COLUMN_TEXT;
        *array_push(&renderer->kept) = utf8_printable(SPELL(cell, column->type));
    }
}

static const char *text_at(const struct table *table, size_t row, size_t column)
{
    return table->renderer->kept.items[row * table->count + column];
}

static struct table table_measure(const struct renderer *renderer)
{
    struct table table = {.renderer = renderer, .count = renderer->columns.count};
    table.slots = must_calloc(table.count + 1, sizeof *table.slots);
    for (size_t i = 0; i < table.count; i++) {
        struct slot *slot = &table.slots[i];
        slot->column = &renderer->columns.items[i];
        slot->hidden = slot->column->flags & IF_ANY;
        for (size_t at = i; at < renderer->kept.count; at += table.count)
            slot->width = MAX(slot->width, utf8_width(renderer->kept.items[at]));
    }
    return table;
}

static void table_clear(struct table *table)
{
    free(table->slots);
    texts_clear(&table->dropped);
}

static bool is_text(const struct slot *slot)
{
    return slot->column->type == COLUMN_TEXT;
}

static size_t gap_before(const struct slot *slot)
{
    return slot->column->type == COLUMN_SPREAD || slot->column->type == COLUMN_MARK ? 1 : 2;
}

/* With text cut to `text_width`. */
static size_t table_width(const struct table *table, size_t text_width)
{
    size_t width = 0;
    for (const struct slot *slot = table->slots; slot < table->slots + table->count; slot++) {
        if (!slot->hidden)
            width += (width ? gap_before(slot) : 0) +
                     (is_text(slot) ? MIN(slot->width, text_width) : slot->width);
    }
    return width;
}

size_t table_full_width(const struct renderer *renderer)
{
    CLEANUP(table_clear) struct table table = table_measure(renderer);
    return table_width(&table, SIZE_MAX);
}

static void drop_columns(struct table *table, unsigned with_flags, size_t text_width)
{
    for (size_t i = table->count; i-- > 1 && table_width(table, text_width) > output_width();) {
        struct slot *slot = &table->slots[i];
        if (!slot->hidden && slot->column->type != COLUMN_MARK &&
            (slot->column->flags & with_flags) == with_flags) {
            slot->hidden = true;
            if (slot->column->type != COLUMN_BAR)
                texts_add(&table->dropped, "%s", slot->column->name);
        }
    }
}

/* A tree is harder to read with its margin cut than with a column less. */
static size_t roomy_width(const struct table *table)
{
    for (size_t i = 0; i < table->count; i++) {
        if (table->slots[i].column->flags & INDENTED)
            return SIZE_MAX;
    }
    return ROOMY_TEXT;
}

static void table_fit(struct table *table)
{
    if (table_width(table, SIZE_MAX) <= output_width())
        return;
    drop_columns(table, SPARE, roomy_width(table));
    drop_columns(table, 0, TIGHT_TEXT);
    size_t text_width = output_width();
    while (text_width > TIGHT_TEXT && table_width(table, text_width) > output_width())
        text_width--;
    for (struct slot *slot = table->slots; slot < table->slots + table->count; slot++) {
        if (!slot->hidden && is_text(slot) && slot->width > text_width) {
            slot->width = text_width;
            table->shortened = true;
        }
    }
}

/* A margin keeps its width, as far as that leaves room for some of the text. */
static char *fit_text(const struct slot *slot, const char *text)
{
    size_t margin = slot->column->flags & INDENTED ? strspn(text, " .*") : 0;
    size_t needed = MIN(utf8_width(text + margin), TIGHT_TEXT);
    size_t kept = MIN(margin, slot->width - MIN(needed, slot->width));
    AUTO_FREE char *rest = utf8_shorten(text + margin, slot->width - kept);
    return must_format("%.*s%s", (int)kept, text, rest);
}

static void print_row(const struct table *table, size_t row)
{
    size_t spaces = 0; /* held back, so that no line ends in them */
    output_style(row == 0 ? STYLE_BOLD : STYLE_PLAIN);
    for (size_t i = 0, shown = 0; i < table->count; i++) {
        const struct slot *slot = &table->slots[i];
        if (slot->hidden)
            continue;
        AUTO_FREE char *text = fit_text(slot, text_at(table, row, i));
        enum column_type type = slot->column->type;
        bool left =
            is_text(slot) || type == COLUMN_SPREAD || type == COLUMN_BAR || type == COLUMN_MOMENT;
        size_t padding = slot->width - utf8_width(text);
        spaces += (shown++ ? gap_before(slot) : 0) + (left ? 0 : padding);
        if (*text) {
            printf("%*s%s", (int)spaces, "", text);
            spaces = 0;
        }
        spaces += left ? padding : 0;
    }
    output_style(STYLE_PLAIN);
    putchar('\n');
}

static bool starts_section(const struct table *table, size_t row)
{
    for (size_t i = 0; table->renderer->rendering.sections && row > 1 && i < table->count; i++) {
        if ((table->slots[i].column->flags & SECTIONS) &&
            strcmp(text_at(table, row, i), text_at(table, row - 1, i)) != 0)
            return true;
    }
    return false;
}

static void print_notes(const struct table *table)
{
    bool is_terse = table->renderer->rendering.is_terse;
    int64_t more = table->renderer->rows_left_out;
    if (more > 0 && !is_terse)
        output_line(STYLE_DIM, "… and %s more row%s (see: %s)",
                    SPELL(cell_integer(more), COLUMN_COUNT), plural(more),
                    table->renderer->rendering.way_to_more);
    const char *mark = table->renderer->rendering.mark;
    for (size_t i = 0; i < table->count; i++) {
        if (table->slots[i].column->type == COLUMN_MARK && !table->slots[i].hidden)
            output_line(STYLE_DIM, "%s",
                        mark ? mark
                             : "~ has estimated times: from samples, and then part of another row "
                               "too; or from throttling");
    }
    if (table->dropped.count > 0 && !is_terse) {
        AUTO_FREE char *names = texts_join(&table->dropped, ", ", 8);
        output_line(STYLE_DIM, "Left out to fit: %s (see: --columns)", names);
    }
    if (table->shortened && !is_terse) {
        output_line(STYLE_DIM, "Text with … was cut to fit (see: --format csv)");
    }
}

static void print_table(struct renderer *renderer, json_t *beside)
{
    (void)beside;
    CLEANUP(table_clear) struct table table = table_measure(renderer);
    table_fit(&table);
    for (size_t row = 0; row <= (size_t)renderer->rows && !output_failed(); row++) {
        if (starts_section(&table, row))
            putchar('\n');
        print_row(&table, row);
    }
    print_notes(&table);
}

const struct format_methods table_format = {
    .begin = keep_headings,
    .row = keep_row,
    .end = print_table,
};
