#include "cli/perfq/engine/push.h"

#include <sys/prctl.h>

#include "cli/perfq/context.h"
#include "cli/perfq/engine/init.h"
#include "cli/perfq/engine/removal.h"
#include "cli/perfq/listing.h"
#include "cli/perfq/moment.h"
#include "cli/perfq/render/output.h"
#include "cli/perfq/report.h"
#include "support/quantity.h"
#include "support/rights.h"

#define OPTIONS_OF_REMOVAL (OPTION_PRUNE | OPTION_OLDER_THAN | OPTION_FORGET_LOST)
#define USUAL_AGE "7d" /* no push takes so long, and no clock is so far off */

static const struct column columns[] = {
    {"job", "Job", COLUMN_TEXT, IN_ALL},         {"run", "Run", COLUMN_ID, IN_ALL},
    {"program", "Program", COLUMN_TEXT, IN_ALL}, {"user", "User", COLUMN_TEXT, IN_ALL | SPARE},
    {"ranks", "Ranks", COLUMN_COUNT, IN_ALL},    {"rows", "Rows", COLUMN_COUNT, IN_ALL},
};

static const struct listing listing = {.columns = COLUMNS(columns), .table_rows = 30};

static void add_row(const struct pushed *pushed, void *renderer)
{
    const struct cell cells[LENGTH(columns)] = {
        cell_text(pushed->job),  cell_integer(pushed->run),   cell_text(pushed->program),
        cell_text(pushed->user), cell_integer(pushed->ranks), cell_integer(pushed->rows),
    };
    renderer_add(renderer, cells);
}

static int init(struct request *request, bool goes_on)
{
    const struct options *options = &request->options;
    const uint64_t of_sending = OPTION_AGAIN | OPTION_FORMAT | OPTION_LIMIT;
    if (goes_on ? options_refuse(options, OPTION_USER, "--init with runs to send", &request->error)
                : options_refuse(options, of_sending, "--init alone", &request->error))
        return request_misused(request);
    const struct cluster_plan plan = {options->engine, options->credentials, options->cluster,
                                      options->user};
    AUTO_FREE char *outcome = init_engine(&plan, &request->notes, &request->error);
    if (outcome && options->format == FORMAT_TABLE)
        output_line(STYLE_PLAIN, "%s", outcome);
    return outcome ? 0 : -1;
}

static int remove_rows(struct request *request)
{
    const struct options *options = &request->options;
    struct error *error = &request->error;
    bool prunes = options->given & OPTION_PRUNE;
    uint64_t wanted = prunes ? OPTION_PRUNE | OPTION_OLDER_THAN : OPTION_FORGET_LOST;
    if (options_refuse(options, ~(wanted | OPTION_ENGINE | OPTION_CREDENTIALS),
                       prunes ? "--prune" : "--forget-lost", error) < 0)
        return request_misused(request);
    const char *age = options->older_than ? options->older_than : USUAL_AGE;
    struct moment latest;
    if (moment_parse(&latest, "--older-than", age, error) < 0 || quantity_check_age(age, error) < 0)
        return request_misused(request);
    const struct cluster_plan plan = {.urls = options->engine, .credentials = options->credentials};
    AUTO_FREE char *outcome =
        prunes ? removal_prune(&plan, latest.first, error) : removal_forget_lost(&plan, error);
    if (outcome)
        output_line(STYLE_PLAIN, "%s", outcome);
    return outcome ? 0 : -1;
}

/* Root has read the credentials, and reads no user's file. The user cannot look into this process,
 * since it is not dumpable and starts no other. */
static int become(const char *name, struct error *error)
{
    const struct passwd *user = getpwnam(name);
    if (!user)
        return error_set(error, "there is no user %s", name);
    if (user->pw_uid == geteuid())
        return 0;
    if (geteuid() != 0)
        return error_set(error, "only root can push as %s", name);
    if (rights_take_of(user, error) < 0)
        return -1;
    if (prctl(PR_SET_DUMPABLE, 0, 0, 0, 0) < 0)
        return error_errno(error, "cannot hide the credentials from %s", name);
    return 0;
}

static int open_store(struct request *request)
{
    if (!request->options.user)
        return request_open_store(request);
    if (become(request->options.user, &request->error) < 0)
        return -1;
    return context_store(request->store, request->options.store, &request->error);
}

static int send_runs(struct request *request, struct push *push)
{
    if (request->options.store && access(request->store, F_OK) < 0 && errno == ENOENT)
        return error_set(&request->error, "there is no store %s", request->store);
    if (request->options.given & OPTION_ALL)
        return push_store(push, &request->error);
    const char *name = request->options.job ? request->options.job : context_job();
    if (request_find_job(request, name) < 0 ||
        push_job(push, &request->job, request->run, &request->error) < 0)
        return -1;
    if (push->sent + push->known + push->failed > 0)
        return 0;
    return error_set(&request->error, "job %s is still running, and only finished runs are sent",
                     job_latest_run(&request->job)->job);
}

static void print_outcome(struct lister *lister, const struct push *push)
{
    bool is_table = lister->request->options.format == FORMAT_TABLE;
    json_auto_t *more = json_pack("{s:I, s:I, s:I, s:I}", "sent", (json_int_t)push->sent, "known",
                                  (json_int_t)push->known, "running", (json_int_t)push->running,
                                  "failed", (json_int_t)push->failed);
    if (!is_table || push->sent > 0)
        lister_finish(lister, more);
    if (!is_table)
        return;
    AUTO_TEXTS struct texts parts = {0};
    texts_add(&parts, "Sent %s run%s from %s to %s", SPELL(cell_integer(push->sent), COLUMN_COUNT),
              plural(push->sent), push->store, engine_url(push->engine));
    if (push->known > 0)
        texts_add(&parts, "it had %s already", SPELL(cell_integer(push->known), COLUMN_COUNT));
    if (push->running > 0)
        texts_add(&parts, "%s still running", SPELL(cell_integer(push->running), COLUMN_COUNT));
    AUTO_FREE char *line = texts_join(&parts, "; ", SIZE_MAX);
    if (push->sent > 0)
        putchar('\n');
    output_line(STYLE_PLAIN, "%s.", line);
}

static int print(struct request *request)
{
    const struct options *options = &request->options;
    struct error *error = &request->error;
    if (options->given & (OPTION_PRUNE | OPTION_FORGET_LOST))
        return remove_rows(request);
    bool inits = options->given & OPTION_INIT;
    bool sends = !inits || options->given & (OPTION_JOB | OPTION_ALL);
    if (options_refuse(options, OPTION_OLDER_THAN, "push without --prune", error) < 0 ||
        (!inits && options_refuse(options, OPTION_CLUSTER, "push without --init", error) < 0) ||
        (options->job && options_refuse(options, OPTION_ALL, "one job", error) < 0))
        return request_misused(request);
    if (inits && init(request, sends) < 0)
        return -1;
    if (!sends)
        return 0;
    AUTO_LISTER struct lister lister = {0};
    if (lister_init(&lister, request, &listing) < 0)
        return -1;
    AUTO_ENGINE struct engine *engine = engine_open(options->engine, options->credentials, error);
    if (!engine || open_store(request) < 0)
        return -1;
    CLEANUP(push_clear)
    struct push push = {
        .engine = engine,
        .store = request->store,
        .owner = options->user,
        .is_forced = options->given & OPTION_AGAIN,
        .tell = add_row,
        .context = lister.renderer,
        .problems = &request->warnings,
    };
    int result = send_runs(request, &push);
    if (result == 0 || push.sent > 0)
        print_outcome(&lister, &push);
    if (result == 0 && push.failed > 0)
        return error_set(error, "%s run%s could not be sent",
                         SPELL(cell_integer(push.failed), COLUMN_COUNT), plural(push.failed));
    return result;
}

const struct report report_push = {
    .name = "push",
    .purpose = "Sends finished runs to ClickHouse, which keeps their history",
    .help = "A run that is there already is left alone, so a push may be repeated or cut\n"
            "short. The URL comes from --engine, PERFD_ENGINE or the credentials file, which\n"
            "has user, password, url, database, ca_file and timeout under [engine].\n\n"
            "  --all             Every job in the store\n"
            "  --again           Also runs that are there already, in their place\n"
            "  --user NAME       For root: read the store as NAME, and make the runs theirs\n"
            "  --init            Make the tables, or bring them up to date\n"
            "    --cluster NAME  On all servers of this cluster, or 'none'. Default: the\n"
            "                    cluster that the server is in, if any\n"
            "    --user NAME     Also a database that shows only this user's runs\n"
            "  --prune           Remove the rows that killed and replaced pushes have left\n"
            "    --older-than AGE  Only of pushes that began so long ago. Default: " USUAL_AGE "\n"
            "  --forget-lost     Let reports do without the runs that a shard has lost\n\n"
            "Examples:\n"
            "  perfq push --init --engine http://history:8123\n"
            "  perfq push --all --engine http://history:8123\n"
            "  perfq timing --job 1234 --engine http://history:8123\n",
    .options = OPTIONS_OF_ENGINE | OPTION_INIT | OPTION_CLUSTER | OPTION_ALL | OPTION_AGAIN |
               OPTION_LIMIT | OPTIONS_OF_REMOVAL,
    .print = print,
};
