#include <string.h>

#include "cli/perfq/headline.h"
#include "cli/perfq/live/display.h"
#include "cli/perfq/live/terminal.h"
#include "cli/perfq/render/output.h"
#include "cli/perfq/report.h"
#include "proto/clock.h"
#include "support/quantity.h"
#include "support/quote.h"
#include "support/say.h"
#include "support/suggest.h"
#include "support/text.h"

#define LOOK_MS 200    /* between two looks at the run's directory */
#define REDRAW_MS 1000 /* for the age alone */

struct top {
    struct request *request;
    struct feed feed;
    struct display display;
    long iterations;
    int64_t interval_ms; /* 0 to follow the nodes' publishing */
};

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
    top->display.view = (enum view)view;
    top->display.sort = options->sort;
    top->display.has_screen = is_table && top->iterations == LONG_MAX && terminal_can_draw();
    return display_prepare(&top->display, error);
}

/* Returns when a frame is due; false if the user has had enough. Plain frames of a job whose nodes
 * publish in turn still come a second apart, after the first. */
static bool await_frame(struct top *top)
{
    int64_t start = clock_ms();
    for (bool is_new = false;;) {
        int64_t waited = clock_ms() - start;
        if (top->interval_ms && waited >= top->interval_ms) {
            feed_catch_up(&top->feed, true);
            return true;
        }
        bool is_late = waited >= REDRAW_MS;
        if (!top->interval_ms &&
            (top->display.has_screen ? is_new || is_late
                                     : is_new && (is_late || top->display.frames == 1)))
            return true;
        int event = terminal_wait(top->interval_ms ? (int)(top->interval_ms - waited) : LOOK_MS);
        if (event == EVENT_QUIT)
            return false;
        if (event != EVENT_TIMEOUT && top->display.has_screen) {
            display_take_key(&top->display, event);
            return true;
        }
        is_new |= !top->interval_ms && feed_catch_up(&top->feed, false);
    }
}

static void follow(struct top *top)
{
    top->display.has_screen &= feed_goes_on(&top->feed);
    /* A script would seem to hang, and with a job that hangs it would for good. */
    if (!top->display.has_screen && top->iterations == LONG_MAX &&
        !top->request->options.iterations && feed_goes_on(&top->feed))
        say("perfq", "following job %s until it ends; --once prints one frame",
            top->request->run->job);
    terminal_open(top->display.has_screen);
    do
        display_print_frame(&top->display);
    while (top->display.frames < top->iterations && feed_goes_on(&top->feed) && !output_failed() &&
           await_frame(top));
    terminal_close();
    if (top->display.has_screen && !feed_goes_on(&top->feed)) {
        top->display.has_screen = false;
        top->display.frames = 0;
        display_print_frame(&top->display);
    }
}

/* What the request knows of the run is from before the first frame. */
static void conclude(struct top *top)
{
    struct request *request = top->request;
    if (top->display.frames > 1 || top->display.has_screen || !top->display.stream)
        texts_clear(&request->warnings);
    texts_merge(&request->warnings, &top->feed.problems);
    const char *job = request->run->job;
    AUTO_FREE char *quoted = quote_for_shell(job);
    if (top->feed.is_removed)
        texts_add(&request->notes, "the run has been removed from the store");
    else if (!feed_goes_on(&top->feed))
        texts_add(&request->notes, "job %s is not running (see: perfq%s --job %s)", job,
                  census_state(&top->feed.census) == RANK_EXITED ? "" : " stuck", quoted);
    if (!top->display.stream)
        return;
    json_auto_t *beside = headline_json(request);
    json_object_set_new(json_object_get(beside, "run"), "state",
                        json_string(rank_state_names[census_state(&top->feed.census)]));
    renderer_finish(top->display.stream, beside);
}

static void top_clear(struct top *top)
{
    renderer_destroy(top->display.stream);
    feed_clear(&top->feed);
}

static int print(struct request *request)
{
    CLEANUP(top_clear) struct top top = {request, .display = {request, .feed = &top.feed}};
    if (read_options(&top, &request->error) < 0)
        return request_misused(request);
    if (feed_open(&top.feed, request) < 0)
        return -1;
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
