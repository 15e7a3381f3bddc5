#include "cli/perfq/listing.h"
#include "cli/perfq/moment.h"
#include "cli/perfq/render/output.h"
#include "cli/perfq/report.h"
#include "cli/perfq/sweep/sweep.h"
#include "support/quantity.h"

static const struct column columns[] = {
    {"kind", "Kind", COLUMN_TEXT, IN_ALL},
    {"job", "Job", COLUMN_TEXT, IN_ALL},
    {"run", "Run", COLUMN_ID, IN_ALL},
    {"program", "Program", COLUMN_TEXT, IN_ALL},
    {"updated", "Last written", COLUMN_MOMENT, IN_ALL},
    {"bytes", "Size", COLUMN_BYTES, IN_ALL},
    {"path", "Path", COLUMN_TEXT, IN_ALL | SPARE},
};

static const struct listing listing = {.columns = COLUMNS(columns), .table_rows = INT64_MAX};

struct tally {
    struct renderer *renderer;
    int64_t rows, runs, files, bytes;
};

static void add_row(const struct swept *swept, void *context)
{
    struct tally *tally = context;
    const struct run *run = swept->run;
    bool numbered = run && run->number > 0;
    tally->rows++;
    tally->runs += numbered;
    tally->files += !run;
    tally->bytes += swept->bytes;
    const struct cell cells[LENGTH(columns)] = {
        cell_text(swept->kind),
        run ? cell_text(run->job) : cell_missing(),
        numbered ? cell_integer(run->number) : cell_missing(),
        run ? cell_text(run->program) : cell_missing(),
        cell_real(swept->updated),
        cell_integer(swept->bytes),
        cell_text(swept->path),
    };
    renderer_add(tally->renderer, cells);
}

static int read_age(struct request *request, double *before)
{
    const char *age = request->options.older_than;
    struct moment moment;
    if (!age)
        return error_set(&request->error, "gc needs --older-than AGE, such as 90d");
    if (moment_parse(&moment, "--older-than", age, &request->error) < 0 ||
        quantity_check_age(age, &request->error) < 0)
        return -1;
    *before = moment.first;
    return 0;
}

static void print_tally(const struct tally *tally, bool dry_run)
{
    AUTO_FREE char *files =
        must_format(" and %s stale file%s", SPELL(cell_integer(tally->files), COLUMN_COUNT),
                    plural(tally->files));
    putchar('\n');
    output_line(STYLE_PLAIN, "%s %s run%s%s, %s in all.", dry_run ? "Would remove" : "Removed",
                SPELL(cell_integer(tally->runs), COLUMN_COUNT), plural(tally->runs),
                tally->files ? files : "", SPELL(cell_integer(tally->bytes), COLUMN_BYTES));
}

static void print_outcome(struct lister *lister, const struct tally *tally, bool dry_run)
{
    bool table = lister->request->options.format == FORMAT_TABLE;
    if (table && tally->rows == 0) {
        output_line(STYLE_PLAIN, "Removed nothing from %s.", lister->request->store);
        return;
    }
    json_auto_t *more = json_pack("{s:b}", "dry_run", dry_run);
    lister_finish(lister, more);
    if (table)
        print_tally(tally, dry_run);
}

static int print(struct request *request)
{
    struct tally tally = {0};
    struct sweep sweep = {
        .job = request->options.job,
        .dry_run = request->options.given & OPTION_DRY_RUN,
        .tell = add_row,
        .context = &tally,
        .problems = &request->warnings,
    };
    if (read_age(request, &sweep.before) < 0)
        return request_misused(request);
    AUTO_LISTER struct lister lister = {0};
    if (lister_init(&lister, request, &listing) < 0 || request_open_store(request) < 0)
        return -1;
    tally.renderer = lister.renderer;
    sweep_store(&sweep, request->store);
    if (!sweep.job)
        sweep_runtime(&sweep);
    print_outcome(&lister, &tally, sweep.dry_run);
    if (sweep.failures > 0)
        return error_set(&request->error, "some of it could not be removed");
    return 0;
}

const struct report report_gc = {
    .name = "gc",
    .purpose = "Removes old runs, and your stale files on this node",
    .help = "Running runs stay, and so do files that perfd did not write. No link is\n"
            "followed. Without --job, it looks at every job in the store.\n\n"
            "  --older-than AGE  What last published longer ago goes: 12h, 90d, 1y or a date\n"
            "  --dry-run         Only list it\n\n"
            "Examples:\n"
            "  perfq gc --older-than 90d --dry-run\n"
            "  perfq gc --older-than 0s --job 1234     Remove one job\n",
    .options = OPTION_OLDER_THAN | OPTION_DRY_RUN | OPTION_COLUMNS,
    .print = print,
};
