#include "cli/perfq/options.h"

#include <limits.h>
#include <string.h>

#include "support/suggest.h"
#include "support/text.h"

static int take_format(struct options *options, const char *word, struct error *error)
{
    static const char *const formats[] = {
        [FORMAT_TABLE] = "table", [FORMAT_CSV] = "csv", [FORMAT_JSON] = "json", NULL};
    int format = suggest_or_find(error, "format", word, formats);
    if (format < 0)
        return -1;
    options->format = (enum format)format;
    return 0;
}

static int take_limit(struct options *options, const char *word, struct error *error)
{
    long limit = LONG_MAX;
    if (strcmp(word, "all") != 0 && !text_to_long(word, 0, LONG_MAX, &limit))
        return error_set(error, "--limit takes a number of rows or 'all', not '%s'", word);
    options->limit = limit;
    return 0;
}

static int take_rank(struct options *options, const char *word, struct error *error)
{
    if (!rank_set_parse(&options->ranks, word))
        return error_set(error, "--rank takes ranks and ranges such as 0,4-7, not '%s'", word);
    return 0;
}

#define TEXT(member) .text_at = offsetof(struct options, member)

const struct option_kind option_kinds[] = {
    {"job", OPTION_JOB, TEXT(job)},
    {"store", OPTION_STORE, TEXT(store)},
    {"format", OPTION_FORMAT, .take = take_format},
    {"rank", OPTION_RANK, .take = take_rank},
    {"sort", OPTION_SORT, TEXT(sort)},
    {"limit", OPTION_LIMIT, .take = take_limit},
    {"columns", OPTION_COLUMNS, TEXT(columns)},
    {"by", OPTION_BY, TEXT(by)},
    {"side", OPTION_SIDE, TEXT(side)},
    {"kind", OPTION_KIND, TEXT(kind)},
    {"grid", OPTION_GRID, .take = NULL},
    {"pairs", OPTION_PAIRS, .take = NULL},
    {"metric", OPTION_METRIC, TEXT(metric)},
    {"sizes", OPTION_SIZES, .take = NULL},
    {"user", OPTION_USER, TEXT(user)},
    {"program", OPTION_PROGRAM, TEXT(program)},
    {"since", OPTION_SINCE, TEXT(since)},
    {"until", OPTION_UNTIL, TEXT(until)},
    {"fail-above", OPTION_FAIL_ABOVE, TEXT(fail_above)},
    {"older-than", OPTION_OLDER_THAN, TEXT(older_than)},
    {"dry-run", OPTION_DRY_RUN, .take = NULL},
    {"once", OPTION_ONCE, .take = NULL},
    {"iterations", OPTION_ITERATIONS, TEXT(iterations)},
    {"interval", OPTION_INTERVAL, TEXT(interval)},
    {"tree", OPTION_TREE, TEXT(tree)},
    {"names-only", OPTION_NAMES_ONLY, .take = NULL},
    {"depth", OPTION_DEPTH, TEXT(depth)},
    {"sites", OPTION_SITES, .take = NULL},
    {"from", OPTION_FROM, TEXT(from)},
    {"to", OPTION_TO, TEXT(to)},
    {"output", OPTION_OUTPUT, TEXT(output)},
    {"overhead", OPTION_OVERHEAD, .take = NULL},
    {"lines", OPTION_LINES, .take = NULL},
    {"sampled", OPTION_SAMPLED, .take = NULL},
    {"inside-mpi", OPTION_INSIDE_MPI, .take = NULL},
    {"outside-mpi", OPTION_OUTSIDE_MPI, .take = NULL},
    {"engine", OPTION_ENGINE, TEXT(engine)},
    {"credentials", OPTION_CREDENTIALS, TEXT(credentials)},
    {"init", OPTION_INIT, .take = NULL},
    {"cluster", OPTION_CLUSTER, TEXT(cluster)},
    {"again", OPTION_AGAIN, .take = NULL},
    {"prune", OPTION_PRUNE, .take = NULL},
    {"forget-lost", OPTION_FORGET_LOST, .take = NULL},
    {"all", OPTION_ALL, .take = NULL},
    {"help", OPTION_HELP, .take = NULL},
    {"version", OPTION_VERSION, .take = NULL},
    {0},
};

const struct option_kind *option_kind_of(uint64_t bits)
{
    const struct option_kind *kind = option_kinds;
    while (kind[1].name && !(kind->bit & bits))
        kind++;
    return kind;
}

int options_take(struct options *options, const struct option_kind *kind, const char *value,
                 struct error *error)
{
    options->given |= kind->bit;
    if (!option_has_value(kind))
        return 0;
    if (!*value)
        return error_set(error, "--%s needs a value", kind->name);
    if (kind->take)
        return kind->take(options, value, error);
    memcpy((char *)options + kind->text_at, &value, sizeof value);
    return 0;
}

int options_refuse(const struct options *options, uint64_t unwanted, const char *where,
                   struct error *error)
{
    if (!(options->given & unwanted))
        return 0;
    return error_set(error, "--%s does not apply to %s (see: perfq %s --help)",
                     option_kind_of(options->given & unwanted)->name, where, options->report_name);
}

void options_clear(struct options *options)
{
    rank_set_clear(&options->ranks);
}
