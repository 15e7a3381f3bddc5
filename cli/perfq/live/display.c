#include "cli/perfq/live/display.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "cli/perfq/live/story.h"
#include "cli/perfq/live/terminal.h"
#include "cli/perfq/live/top_rows.h"
#include "cli/perfq/live/wording.h"
#include "cli/perfq/render/output.h"
#include "cli/perfq/render/width.h"
#include "proto/clock.h"

#define PLAIN_ROWS 64
#define MOST_OUTLIERS 6
#define HEAD_LINES 5 /* with the table's heading */
#define FOOT_LINES 3 /* with the table's notes */

static struct renderer *renderer_for(const struct display *display, struct columns columns,
                                     const char *picked, struct error *error)
{
    return renderer_create(
        (struct rendering){.format = display->request->options.format,
                           .columns = columns,
                           .picked = picked,
                           .limit = INT64_MAX,
                           .way_to_more = display->has_screen ? "j and k" : "--limit all"},
        error);
}

int display_prepare(struct display *display, struct error *error)
{
    const struct options *options = &display->request->options;
    struct sort sort;
    struct columns columns = display->view == VIEW_NODES ? top_node_columns : top_rank_columns;
    if (display->sort && columns_read_sort(columns, display->sort, &sort, error) < 0)
        return -1;
    AUTO_RENDERER struct renderer *renderer =
        renderer_for(display, columns, options->columns, error);
    if (!renderer)
        return -1;
    display->stream = options->format == FORMAT_TABLE ? NULL : TAKE(renderer);
    return 0;
}

static void add_figure(struct texts *parts, const char *before, double value, enum column_type type,
                       const char *after)
{
    if (isfinite(value))
        texts_add(
            parts, "%s%s%s", before,
            SPELL(type == COLUMN_PERCENT ? cell_real(value) : cell_integer(llround(value)), type),
            after);
}

static char *words_for_states(const struct census *census)
{
    AUTO_TEXTS struct texts parts = {0};
    enum rank_state usual = census_state(census);
    for (enum rank_state state = usual + 1; state < RANK_STATES; state++) {
        if (census->in_state[state])
            texts_add(&parts, ", %" PRId64 " %s", census->in_state[state], rank_state_names[state]);
    }
    if ((int64_t)census->ranks.count < census->world_size)
        texts_add(&parts, ", %" PRId64 " not heard from",
                  census->world_size - (int64_t)census->ranks.count);
    return texts_join(&parts, "", SIZE_MAX);
}

/* Returns the lines that it takes beyond the usual. */
static size_t print_head(const struct display *display, const struct frame *frame)
{
    const struct census *census = &display->feed->census;
    const struct run *run = display->request->run;
    struct load load = top_load(frame);
    AUTO_FREE char *states = words_for_states(census);
    output_line(STYLE_BOLD, "Job %s: %s, %s %s %s", run->job, run->program,
                rank_state_names[census_state(census)],
                census->in_state[RANK_RUNNING] ? "for" : "after", SECONDS(fmax(load.elapsed_s, 0)));
    output_line(STYLE_PLAIN, "%s rank%s on %s node%s%s; the data is %s old",
                SPELL(cell_integer(census->world_size), COLUMN_COUNT), plural(census->world_size),
                SPELL(cell_integer(census->nodes), COLUMN_COUNT), plural(census->nodes), states,
                SECONDS(fmax(load.age_s, 0)));
    AUTO_TEXTS struct texts parts = {0};
    add_figure(&parts, load.is_estimate ? "MPI ~" : "MPI ", load.mpi_percent, COLUMN_PERCENT, "");
    add_figure(&parts, "CPU ", load.cpu_percent, COLUMN_PERCENT, "");
    add_figure(&parts, "memory ", load.rss_bytes, COLUMN_BYTES, "");
    add_figure(&parts, "", load.messages_per_s, COLUMN_COUNT, " messages/s");
    add_figure(&parts, "", load.bytes_per_s ? load.bytes_per_s : NAN, COLUMN_BYTES, "/s");
    AUTO_FREE char *figures = texts_join(&parts, ", ", SIZE_MAX);
    output_line(STYLE_PLAIN, "%s", figures);
    AUTO_FREE char *cycle =
        display->feed->hang.cycles.count
            ? story_of_cycle(&display->feed->hang, display->feed->hang.cycles.items)
            : NULL;
    if (cycle)
        output_line(STYLE_ALERT, "%s (see: perfq stuck)", cycle);
    if (display->feed->problems.count)
        output_line(STYLE_ALERT, "%s", display->feed->problems.items[0]);
    putchar('\n');
    return (cycle ? 1 + utf8_width(cycle) / MIN(output_width(), 100) : 0) +
           (display->feed->problems.count > 0);
}

static void add_sorted(const struct display *display, const struct top_rows *rows, size_t count,
                       struct renderer *renderer)
{
    struct sort sort;
    struct error ignored; /* the other view may lack the column */
    bool sorts =
        display->sort && columns_read_sort(rows->columns, display->sort, &sort, &ignored) == 0;
    top_rows_render(rows, sorts ? &sort : NULL, display->first_row, count, renderer);
}

static void print_rows(struct display *display, const struct top_rows *rows, size_t room)
{
    struct error ignored;
    AUTO_RENDERER struct renderer *renderer =
        renderer_for(display, rows->columns, display->request->options.columns, &ignored);
    if (!renderer)
        renderer = renderer_for(display, rows->columns, NULL, &ignored);
    size_t count = top_rows_count(rows);
    display->page = MIN(room, count);
    display->first_row = MIN(display->first_row, count - display->page);
    add_sorted(display, rows, display->page, renderer);
    renderer_leave_out(renderer, (int64_t)(count - display->page));
    renderer_finish(renderer, NULL);
}

static void print_outliers(const struct display *display, const struct top_rows *rows,
                           bool has_estimates)
{
    struct error ignored;
    AUTO_FREE char *columns =
        must_format("rank,node,mpi_percent,%scpu_percent,rss_bytes,now,reason",
                    has_estimates ? "estimated," : "");
    AUTO_RENDERER struct renderer *renderer =
        renderer_for(display, rows->columns, columns, &ignored);
    top_rows_render(rows, NULL, 0, SIZE_MAX, renderer);
    putchar('\n');
    renderer_finish(renderer, NULL);
}

static size_t rows_wanted(const struct display *display, size_t usual)
{
    const struct options *options = &display->request->options;
    size_t limit = options->given & OPTION_LIMIT ? (size_t)options->limit : usual;
    return display->has_screen ? MIN(limit, usual) : limit;
}

static void print_table(struct display *display, const struct frame *frame)
{
    int64_t taken = HEAD_LINES + FOOT_LINES + (int64_t)print_head(display, frame);
    size_t room = rows_wanted(
        display, display->has_screen ? (size_t)MAX(terminal_height() - taken, 1) : PLAIN_ROWS);
    if (display->view == VIEW_RANKS ||
        (display->view == VIEW_FITTING && (size_t)top_load(frame).ranks <= room)) {
        AUTO_TOP_ROWS struct top_rows ranks = top_ranks(frame);
        print_rows(display, &ranks, room);
        return;
    }
    AUTO_TOP_ROWS struct top_rows nodes = top_nodes(frame);
    AUTO_TOP_ROWS struct top_rows odd = top_outliers(frame, MIN(room / 3, MOST_OUTLIERS));
    size_t odd_lines = top_rows_count(&odd) ? top_rows_count(&odd) + 3 : 0;
    print_rows(display, &nodes, display->has_screen ? MAX(room, odd_lines + 1) - odd_lines : room);
    if (odd_lines)
        print_outliers(display, &odd, top_load(frame).is_estimate);
}

void display_print_frame(struct display *display)
{
    struct frame frame = {display->request, &display->feed->hang, ++display->frames,
                          clock_wall_s()};
    if (display->stream) {
        AUTO_TOP_ROWS struct top_rows rows =
            display->view == VIEW_NODES ? top_nodes(&frame) : top_ranks(&frame);
        add_sorted(display, &rows, rows_wanted(display, SIZE_MAX), display->stream);
    } else if (display->has_screen) {
        terminal_begin_frame();
        print_table(display, &frame);
        terminal_end_frame(
            "q quit   r ranks   n nodes   j k scroll   sort: p MPI  c CPU  m memory  o order");
    } else {
        if (display->frames > 1)
            putchar('\n');
        print_table(display, &frame);
    }
    fflush(stdout);
}

void display_take_key(struct display *display, int key)
{
    size_t step = key == EVENT_UP || key == EVENT_DOWN ? 1 : display->page;
    if (key == EVENT_UP || key == EVENT_PAGE_UP)
        display->first_row -= MIN(step, display->first_row);
    else if (key == EVENT_DOWN || key == EVENT_PAGE_DOWN)
        display->first_row += step;
    if (key <= 0 || !strchr("rnpcmo", key))
        return;
    display->first_row = 0;
    if (key == 'r' || key == 'n')
        display->view = key == 'r' ? VIEW_RANKS : VIEW_NODES;
    else
        display->sort = key == 'p'   ? "mpi_percent"
                        : key == 'c' ? "cpu_percent"
                        : key == 'm' ? "rss_bytes"
                                     : NULL;
}
