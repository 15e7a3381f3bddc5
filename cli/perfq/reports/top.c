#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>

#include "cli/perfq/live/story.h"
#include "cli/perfq/live/terminal.h"
#include "cli/perfq/live/top_rows.h"
#include "cli/perfq/live/wording.h"
#include "cli/perfq/render/output.h"
#include "cli/perfq/render/width.h"
#include "cli/perfq/report.h"
#include "proto/clock.h"
#include "support/quantity.h"
#include "support/quote.h"
#include "support/say.h"
#include "support/suggest.h"
#include "support/text.h"

#define LOOK_MS 200    /* between two looks at the run's directory */
#define REDRAW_MS 1000 /* for the age alone */
#define REREAD_MS 2000 /* a file system may hide a change of the directory for long */
#define REST_FACTOR 5  /* a large job is read for at most one part of the time in so many */
#define PLAIN_ROWS 64
#define MOST_OUTLIERS 6
#define HEAD_LINES 5 /* with the table's heading */
#define FOOT_LINES 3 /* with the table's notes */

enum view {
    VIEW_RANKS,
    VIEW_NODES,
    VIEW_FITTING,
};

struct top {
    struct request *request;
    enum view view;
    const char *sort;
    size_t first_row, page;
    bool has_screen;
    long iterations, frames;
    int64_t interval_ms;     /* 0 to follow the nodes' publishing */
    struct renderer *stream; /* CSV and JSON are one document for all frames */

    struct census census;
    struct hang hang;
    struct texts problems;
    struct timespec changed;
    int64_t read_at, rests_until;
    bool is_removed;
};

static struct renderer *renderer_for(const struct top *top, struct columns columns,
                                     const char *picked, struct error *error)
{
    return renderer_create(
        (struct rendering){.format = top->request->options.format,
                           .columns = columns,
                           .picked = picked,
                           .limit = INT64_MAX,
                           .way_to_more = top->has_screen ? "j and k" : "--limit all"},
        error);
}

static int read_counts(struct top *top, struct error *error)
{
    const struct options *options = &top->request->options;
    double seconds = 0;
    bool is_once = options->given & OPTION_ONCE;
    top->iterations = is_once || options->format != FORMAT_TABLE ? 1 : LONG_MAX;
    if (is_once && options->iterations)
        return error_set(error, "--once and --iterations exclude each other");
    if (options->iterations && strcmp(options->iterations, "all") == 0)
        top->iterations = LONG_MAX;
    else if (options->iterations &&
             !text_to_long(options->iterations, 1, LONG_MAX, &top->iterations))
        return error_set(error, "--iterations takes a number from 1, or 'all', not '%s'",
                         options->iterations);
    if (options->interval &&
        (!quantity_seconds(options->interval, 1, &seconds) || seconds < 0.1 || seconds > 86400))
        return error_set(error, "--interval takes from 0.1 to 86400 seconds, not '%s'",
                         options->interval);
    top->interval_ms = (int64_t)(seconds * 1000);
    return 0;
}

static int read_options(struct top *top, struct error *error)
{
    static const char *const views[] = {[VIEW_RANKS] = "rank", [VIEW_NODES] = "node", NULL};
    const struct options *options = &top->request->options;
    bool is_table = options->format == FORMAT_TABLE;
    int view = is_table && !(options->given & OPTIONS_OF_ROWS) ? VIEW_FITTING : VIEW_RANKS;
    if ((options->by && (view = suggest_or_find(error, "--by value", options->by, views)) < 0) ||
        read_counts(top, error) < 0)
        return -1;
    top->view = (enum view)view;
    top->sort = options->sort;
    top->has_screen = is_table && top->iterations == LONG_MAX && terminal_can_draw();

    struct sort sort;
    struct columns columns = view == VIEW_NODES ? top_node_columns : top_rank_columns;
    if (top->sort && columns_read_sort(columns, top->sort, &sort, error) < 0)
        return -1;
    AUTO_RENDERER struct renderer *renderer = renderer_for(top, columns, options->columns, error);
    if (!renderer)
        return -1;
    top->stream = is_table ? NULL : TAKE(renderer);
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
static size_t print_head(const struct top *top, const struct frame *frame)
{
    const struct census *census = &top->census;
    const struct run *run = top->request->run;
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
    add_figure(&parts, "MPI ", load.mpi_percent, COLUMN_PERCENT, "");
    add_figure(&parts, "CPU ", load.cpu_percent, COLUMN_PERCENT, "");
    add_figure(&parts, "memory ", load.rss_bytes, COLUMN_BYTES, "");
    add_figure(&parts, "", load.messages_per_s, COLUMN_COUNT, " messages/s");
    add_figure(&parts, "", load.bytes_per_s ? load.bytes_per_s : NAN, COLUMN_BYTES, "/s");
    AUTO_FREE char *figures = texts_join(&parts, ", ", SIZE_MAX);
    output_line(STYLE_PLAIN, "%s", figures);
    AUTO_FREE char *cycle =
        top->hang.cycles.count ? story_of_cycle(&top->hang, top->hang.cycles.items) : NULL;
    if (cycle)
        output_line(STYLE_ALERT, "%s (see: perfq stuck)", cycle);
    if (top->problems.count)
        output_line(STYLE_ALERT, "%s", top->problems.items[0]);
    putchar('\n');
    return (cycle ? 1 + utf8_width(cycle) / MIN(output_width(), 100) : 0) +
           (top->problems.count > 0);
}

static void add_sorted(const struct top *top, const struct top_rows *rows, size_t count,
                       struct renderer *renderer)
{
    struct sort sort;
    struct error ignored; /* the other view may lack the column */
    bool sorts = top->sort && columns_read_sort(rows->columns, top->sort, &sort, &ignored) == 0;
    top_rows_render(rows, sorts ? &sort : NULL, top->first_row, count, renderer);
}

static void print_rows(struct top *top, const struct top_rows *rows, size_t room)
{
    struct error ignored;
    AUTO_RENDERER struct renderer *renderer =
        renderer_for(top, rows->columns, top->request->options.columns, &ignored);
    if (!renderer)
        renderer = renderer_for(top, rows->columns, NULL, &ignored);
    size_t count = top_rows_count(rows);
    top->page = MIN(room, count);
    top->first_row = MIN(top->first_row, count - top->page);
    add_sorted(top, rows, top->page, renderer);
    renderer_leave_out(renderer, (int64_t)(count - top->page));
    renderer_finish(renderer, NULL);
}

static void print_outliers(const struct top *top, const struct top_rows *rows)
{
    struct error ignored;
    AUTO_RENDERER struct renderer *renderer = renderer_for(
        top, rows->columns, "rank,node,mpi_percent,cpu_percent,rss_bytes,now,reason", &ignored);
    top_rows_render(rows, NULL, 0, SIZE_MAX, renderer);
    putchar('\n');
    renderer_finish(renderer, NULL);
}

static size_t rows_wanted(const struct top *top, size_t usual)
{
    const struct options *options = &top->request->options;
    size_t limit = options->given & OPTION_LIMIT ? (size_t)options->limit : usual;
    return top->has_screen ? MIN(limit, usual) : limit;
}

static void print_table(struct top *top, const struct frame *frame)
{
    int64_t taken = HEAD_LINES + FOOT_LINES + (int64_t)print_head(top, frame);
    size_t room =
        rows_wanted(top, top->has_screen ? (size_t)MAX(terminal_height() - taken, 1) : PLAIN_ROWS);
    if (top->view == VIEW_RANKS ||
        (top->view == VIEW_FITTING && (size_t)top_load(frame).ranks <= room)) {
        AUTO_TOP_ROWS struct top_rows ranks = top_ranks(frame);
        print_rows(top, &ranks, room);
        return;
    }
    AUTO_TOP_ROWS struct top_rows nodes = top_nodes(frame);
    AUTO_TOP_ROWS struct top_rows odd = top_outliers(frame, MIN(room / 3, MOST_OUTLIERS));
    size_t odd_lines = top_rows_count(&odd) ? top_rows_count(&odd) + 3 : 0;
    print_rows(top, &nodes, top->has_screen ? MAX(room, odd_lines + 1) - odd_lines : room);
    if (odd_lines)
        print_outliers(top, &odd);
}

static void print_frame(struct top *top)
{
    struct frame frame = {top->request, &top->hang, ++top->frames, clock_wall_s()};
    if (top->stream) {
        AUTO_TOP_ROWS struct top_rows rows =
            top->view == VIEW_NODES ? top_nodes(&frame) : top_ranks(&frame);
        add_sorted(top, &rows, rows_wanted(top, SIZE_MAX), top->stream);
    } else if (top->has_screen) {
        terminal_begin_frame();
        print_table(top, &frame);
        terminal_end_frame(
            "q quit   r ranks   n nodes   j k scroll   sort: p MPI  c CPU  m memory  o order");
    } else {
        if (top->frames > 1)
            putchar('\n');
        print_table(top, &frame);
    }
    fflush(stdout);
}

/* Reads the run again if a node may have published. True if that shows anything new. */
static bool catch_up(struct top *top, bool always)
{
    struct stat status;
    int64_t now = clock_ms();
    const char *directory = top->request->run->directory;
    if (stat(directory, &status) < 0)
        return top->is_removed = errno == ENOENT;
    bool is_changed = memcmp(&status.st_mtim, &top->changed, sizeof top->changed) != 0;
    if (!always && (now < top->rests_until || (!is_changed && now < top->read_at + REREAD_MS)))
        return false;
    AUTO_CENSUS struct census census = {0};
    texts_clear(&top->problems);
    bool is_read = census_read(&census, directory, &top->problems);
    top->changed = status.st_mtim;
    top->read_at = now;
    top->rests_until = now + REST_FACTOR * (clock_ms() - now);
    if (!is_read)
        return false;
    bool is_new =
        census.latest != top->census.latest || census_state(&census) != census_state(&top->census);
    hang_clear(&top->hang);
    census_clear(&top->census);
    top->census = census;
    census = (struct census){0};
    top->hang = hang_find(&top->census);
    return is_new;
}

static void take_key(struct top *top, int key)
{
    size_t step = key == EVENT_UP || key == EVENT_DOWN ? 1 : top->page;
    if (key == EVENT_UP || key == EVENT_PAGE_UP)
        top->first_row -= MIN(step, top->first_row);
    else if (key == EVENT_DOWN || key == EVENT_PAGE_DOWN)
        top->first_row += step;
    if (key <= 0 || !strchr("rnpcmo", key))
        return;
    top->first_row = 0;
    if (key == 'r' || key == 'n')
        top->view = key == 'r' ? VIEW_RANKS : VIEW_NODES;
    else
        top->sort = key == 'p'   ? "mpi_percent"
                    : key == 'c' ? "cpu_percent"
                    : key == 'm' ? "rss_bytes"
                                 : NULL;
}

/* Returns when a frame is due; false if the user has had enough. Plain frames of a job whose nodes
 * publish in turn still come a second apart, after the first. */
static bool await_frame(struct top *top)
{
    int64_t start = clock_ms();
    for (bool is_new = false;;) {
        int64_t waited = clock_ms() - start;
        if (top->interval_ms && waited >= top->interval_ms) {
            catch_up(top, true);
            return true;
        }
        bool is_late = waited >= REDRAW_MS;
        if (!top->interval_ms &&
            (top->has_screen ? is_new || is_late : is_new && (is_late || top->frames == 1)))
            return true;
        int event = terminal_wait(top->interval_ms ? (int)(top->interval_ms - waited) : LOOK_MS);
        if (event == EVENT_QUIT)
            return false;
        if (event != EVENT_TIMEOUT && top->has_screen) {
            take_key(top, event);
            return true;
        }
        is_new |= !top->interval_ms && catch_up(top, false);
    }
}

static bool goes_on(const struct top *top)
{
    return top->census.in_state[RANK_RUNNING] > 0 && !top->is_removed;
}

static void follow(struct top *top)
{
    top->has_screen &= goes_on(top);
    /* A script would seem to hang, and with a job that hangs it would for good. */
    if (!top->has_screen && top->iterations == LONG_MAX && !top->request->options.iterations &&
        goes_on(top))
        say("perfq", "following job %s until it ends; --once prints one frame",
            top->request->run->job);
    terminal_open(top->has_screen);
    do
        print_frame(top);
    while (top->frames < top->iterations && goes_on(top) && !output_failed() && await_frame(top));
    terminal_close();
    if (top->has_screen && !goes_on(top)) {
        top->has_screen = false;
        top->frames = 0;
        print_frame(top);
    }
}

/* What the request knows of the run is from before the first frame. */
static void conclude(struct top *top)
{
    struct request *request = top->request;
    if (top->frames > 1 || top->has_screen || !top->stream)
        texts_clear(&request->warnings);
    texts_merge(&request->warnings, &top->problems);
    const char *job = request->run->job;
    AUTO_FREE char *quoted = quote_for_shell(job);
    if (top->is_removed)
        texts_add(&request->notes, "the run has been removed from the store");
    else if (!goes_on(top))
        texts_add(&request->notes, "job %s is not running (see: perfq%s --job %s)", job,
                  census_state(&top->census) == RANK_EXITED ? "" : " stuck", quoted);
    if (!top->stream)
        return;
    json_auto_t *beside = request_json(request);
    json_object_set_new(json_object_get(beside, "run"), "state",
                        json_string(rank_state_names[census_state(&top->census)]));
    renderer_finish(top->stream, beside);
}

static void top_clear(struct top *top)
{
    renderer_destroy(top->stream);
    hang_clear(&top->hang);
    census_clear(&top->census);
    texts_clear(&top->problems);
}

static int print(struct request *request)
{
    CLEANUP(top_clear) struct top top = {.request = request};
    if (read_options(&top, &request->error) < 0)
        return request_misused(request);
    if (census_open(&top.census, request) < 0)
        return -1;
    top.hang = hang_find(&top.census);
    follow(&top);
    conclude(&top);
    return 0;
}

const struct report report_top = {
    .name = "top",
    .purpose = "A running job as it is now: rates, memory and calls",
    .help = "It follows the job until that ends: on a terminal as one screen, which q leaves,\n"
            "and elsewhere as one frame after another. Rates are of the last two seconds or\n"
            "so. If the ranks do not fit, it shows nodes, and the ranks that stand out.\n\n"
            "  --by rank|node    These rows, however many there are\n"
            "  --once            One plain frame; the default for CSV and JSON\n"
            "  --iterations N    So many plain frames, or 'all'\n"
            "  --interval SECS   Between frames; default: as the nodes publish\n\n"
            "Examples:\n"
            "  perfq top --job 1234\n"
            "  perfq top --by node --iterations all --interval 60 --format csv\n",
    .options = OPTION_RANK | OPTIONS_OF_ROWS | OPTION_BY | OPTION_ONCE | OPTION_ITERATIONS |
               OPTION_INTERVAL,
    .print = print,
};
