#include "cli/perfq/counts/screen.h"

#include <math.h>
#include <sys/param.h>

#include "cli/perfq/counts/notes.h"
#include "cli/perfq/render/output.h"
#include "cli/perfq/render/width.h"

#define USUAL_ROWS 40
#define ROOMY_NAME 32
#define GAP 2

struct line {
    int64_t rank, thread;
    char *name;
    struct texts values; /* by measure */
};

struct screen {
    const struct measures *measures;
    enum breakdown breakdown;
    int64_t limit, left_out;
    ARRAY(struct line) lines;
    struct shown {
        const struct way *way; /* the first that gave a value anywhere, or NULL */
        bool in_lines;
    } * shown; /* by measure */
    bool has_estimates, has_gaps, has_undefined;
};

static const struct column total_columns[] = {
    {"event", "Whole program", COLUMN_TEXT, IN_TABLE},
    {"value", "Value", COLUMN_MEASURE, IN_TABLE},
    {"per_second", "Per second and rank", COLUMN_MEASURE, IN_TABLE | SPARE | IF_ANY},
};

static void screen_clear(struct screen *screen)
{
    for (size_t i = 0; i < screen->lines.count; i++) {
        free(screen->lines.items[i].name);
        texts_clear(&screen->lines.items[i].values);
    }
    free(screen->lines.items);
    free(screen->shown);
}

static char *spell(struct screen *screen, size_t measure, const struct amount *amount)
{
    bool is_known = !isnan(amount->value);
    bool is_estimated = is_known && amount->is_estimated,
         is_partial = is_known && amount->is_partial;
    screen->has_estimates |= is_estimated;
    screen->has_undefined |= amount->way && !is_known;
    screen->has_gaps |= is_partial;
    if (!screen->shown[measure].way)
        screen->shown[measure].way = amount->way;
    return must_format("%s%s%s", is_partial ? "*" : "", is_estimated ? "~" : "",
                       SPELL(amount_cell(amount), COLUMN_MEASURE));
}

static struct renderer *create_table(const struct column *columns, size_t count)
{
    struct error never;
    struct rendering rendering = {.columns = {columns, count},
                                  .limit = INT64_MAX,
                                  .way_to_more = "--limit all",
                                  .sections = true};
    return renderer_create(rendering, &never);
}

static void print_total(struct screen *screen, const struct subject *subject)
{
    const struct measures *measures = screen->measures;
    AUTO_RENDERER struct renderer *table = create_table(total_columns, LENGTH(total_columns));
    for (size_t i = 0; i < measures->all.count; i++) {
        const struct measure *measure = &measures->all.items[i];
        struct amount amount = sums_amount(subject->sums, measure, INCLUSIVE);
        AUTO_FREE char *value = spell(screen, i, &amount);
        if (amount.way || !measure->is_metric)
            renderer_add(table, (struct cell[]){cell_text(measure->name), cell_text(value),
                                                amount_rate(&amount)});
    }
    renderer_finish(table, NULL);
}

static bool take_subject(const struct subject *subject, void *context)
{
    struct screen *screen = context;
    if (screen->breakdown == BY_JOB && subject->is_process) {
        print_total(screen, subject);
    } else if ((int64_t)screen->lines.count == screen->limit) {
        screen->left_out++;
    } else {
        struct line *line = array_push(&screen->lines);
        *line = (struct line){subject->rank, subject->thread, utf8_printable(subject->name), {0}};
        for (size_t i = 0; i < screen->measures->all.count; i++) {
            struct amount amount =
                sums_amount(subject->sums, &screen->measures->all.items[i], INCLUSIVE);
            *array_push(&line->values) = spell(screen, i, &amount);
            screen->shown[i].in_lines |= amount.way != NULL;
        }
    }
    return true;
}

static size_t width_of(const struct screen *screen, size_t measure)
{
    size_t width = utf8_width(measure_heading(&screen->measures->all.items[measure]));
    for (size_t i = 0; i < screen->lines.count; i++)
        width = MAX(width, utf8_width(screen->lines.items[i].values.items[measure]));
    return GAP + width;
}

/* What a table has left for measures, beside the columns that say whose they are. */
static size_t room_for_measures(const struct screen *screen)
{
    size_t name = strlen("Routine"), rank = strlen("Rank");
    for (size_t i = 0; i < screen->lines.count; i++) {
        name = MAX(name, MIN(utf8_width(screen->lines.items[i].name), ROOMY_NAME));
        rank = MAX(rank, strlen(SPELL(cell_integer(screen->lines.items[i].rank), COLUMN_ID)));
    }
    size_t taken = name + (screen->breakdown >= BY_RANK ? GAP + rank : 0) +
                   (screen->breakdown == BY_THREAD ? GAP + strlen("Thread") : 0);
    return output_width() - MIN(taken, output_width());
}

static void print_table(const struct screen *screen, const size_t *picked, size_t count,
                        bool is_last)
{
    const size_t keys = 3;
    unsigned sections = screen->measures->in_paths ? SECTIONS : 0;
    AUTO_FREE struct column *columns = must_calloc(keys + count, sizeof *columns);
    AUTO_FREE struct cell *cells = must_calloc(keys + count, sizeof *cells);
    columns[0] = (struct column){"rank", "Rank", COLUMN_ID,
                                 screen->breakdown >= BY_RANK ? IN_TABLE | sections : 0};
    columns[1] = (struct column){"thread", "Thread", COLUMN_ID,
                                 screen->breakdown == BY_THREAD ? IN_TABLE | sections : 0};
    columns[2] = (struct column){"name", "Routine", COLUMN_TEXT, IN_TABLE};
    for (size_t i = 0; i < count; i++) {
        const struct measure *measure = &screen->measures->all.items[picked[i]];
        columns[keys + i] =
            (struct column){measure->name, measure_heading(measure), COLUMN_MEASURE, IN_TABLE};
    }
    AUTO_RENDERER struct renderer *table = create_table(columns, keys + count);
    for (size_t row = 0; row < screen->lines.count; row++) {
        const struct line *line = &screen->lines.items[row];
        cells[0] = cell_integer(line->rank);
        cells[1] = line->thread == NO_THREAD ? cell_text("all") : cell_integer(line->thread);
        cells[2] = cell_text(line->name);
        for (size_t i = 0; i < count; i++)
            cells[keys + i] = cell_text(line->values.items[picked[i]]);
        renderer_add(table, cells);
    }
    renderer_leave_out(table, is_last ? screen->left_out : 0);
    renderer_finish(table, NULL);
}

static void print_lines(const struct screen *screen)
{
    size_t total = screen->measures->all.count, room = room_for_measures(screen);
    AUTO_FREE size_t *picked = must_calloc(total, sizeof *picked);
    size_t count = 0;
    for (size_t i = 0; i < total; i++) {
        if (screen->shown[i].in_lines)
            picked[count++] = i;
    }
    for (size_t first = 0, end; first < count; first = end) {
        size_t width = width_of(screen, picked[first]);
        for (end = first + 1; end < count && (width += width_of(screen, picked[end])) <= room;)
            end++;
        if (first > 0 || screen->breakdown == BY_JOB)
            putchar('\n');
        print_table(screen, picked + first, end - first, end == count);
    }
}

static void print_legend(const struct screen *screen, bool lacks_detail)
{
    const struct measures *measures = screen->measures;
    if (screen->has_estimates)
        output_line(STYLE_DIM, "~ is an estimate");
    if (screen->has_gaps)
        output_line(STYLE_DIM, "* leaves out ranks or calls that were not counted");
    if (screen->has_undefined)
        output_line(STYLE_DIM, "- for a metric is a division by zero, or a count that is missing");
    if (measures->counted)
        putchar('\n');
    for (size_t i = 0; i < measures->all.count; i++) {
        if (screen->shown[i].way)
            notes_print_meaning(&measures->all.items[i], screen->shown[i].way);
    }
    if (measures->in_paths)
        output_line(STYLE_DIM, "Counts are inclusive%s (exclusive: perfq timing --metric EVENT)",
                    (const char *[]){" sums", " sums over threads", ""}[screen->breakdown]);
    else if (measures->counted && !lacks_detail)
        output_line(STYLE_DIM,
                    "For each routine's counts, run the program with: perfd-wrap -c LIST");
    notes_print_reasons(measures);
}

int screen_print(struct request *request, const struct measures *measures, enum breakdown breakdown)
{
    const struct options *options = &request->options;
    CLEANUP(screen_clear)
    struct screen screen = {
        .measures = measures,
        .breakdown = breakdown,
        .limit = options->given & OPTION_LIMIT ? options->limit
                 : breakdown == BY_JOB         ? USUAL_ROWS
                                               : 5 * USUAL_ROWS,
        .shown = must_calloc(measures->all.count, sizeof *screen.shown),
    };
    if (subjects_each(request, measures, breakdown, take_subject, &screen) < 0)
        return -1;
    print_lines(&screen);
    print_legend(&screen, request_lacks_detail(request));
    return 0;
}

void screen_print_meanings(const struct measures *measures)
{
    putchar('\n');
    for (size_t i = 0; i < measures->all.count; i++)
        notes_print_meaning(&measures->all.items[i], NULL);
}
