#include "cli/perfq/options.h"

#include <getopt.h>
#include <limits.h>
#include <string.h>

#include "cli/perfq/craypat.h"
#include "support/suggest.h"
#include "support/text.h"

/* What getopt calls an option: the number of its bit, above the letters of short options. */
#define FIRST_CODE 256
#define CODE_OF(option) (FIRST_CODE + __builtin_ctzl(option))

static const struct option long_options[] = {
    {"job", required_argument, NULL, CODE_OF(OPTION_JOB)},
    {"store", required_argument, NULL, CODE_OF(OPTION_STORE)},
    {"format", required_argument, NULL, CODE_OF(OPTION_FORMAT)},
    {"rank", required_argument, NULL, CODE_OF(OPTION_RANK)},
    {"sort", required_argument, NULL, CODE_OF(OPTION_SORT)},
    {"limit", required_argument, NULL, CODE_OF(OPTION_LIMIT)},
    {"columns", required_argument, NULL, CODE_OF(OPTION_COLUMNS)},
    {"by", required_argument, NULL, CODE_OF(OPTION_BY)},
    {"side", required_argument, NULL, CODE_OF(OPTION_SIDE)},
    {"kind", required_argument, NULL, CODE_OF(OPTION_KIND)},
    {"grid", no_argument, NULL, CODE_OF(OPTION_GRID)},
    {"pairs", no_argument, NULL, CODE_OF(OPTION_PAIRS)},
    {"metric", required_argument, NULL, CODE_OF(OPTION_METRIC)},
    {"sizes", no_argument, NULL, CODE_OF(OPTION_SIZES)},
    {"user", required_argument, NULL, CODE_OF(OPTION_USER)},
    {"program", required_argument, NULL, CODE_OF(OPTION_PROGRAM)},
    {"since", required_argument, NULL, CODE_OF(OPTION_SINCE)},
    {"until", required_argument, NULL, CODE_OF(OPTION_UNTIL)},
    {"fail-above", required_argument, NULL, CODE_OF(OPTION_FAIL_ABOVE)},
    {"older-than", required_argument, NULL, CODE_OF(OPTION_OLDER_THAN)},
    {"dry-run", no_argument, NULL, CODE_OF(OPTION_DRY_RUN)},
    {"once", no_argument, NULL, CODE_OF(OPTION_ONCE)},
    {"iterations", required_argument, NULL, CODE_OF(OPTION_ITERATIONS)},
    {"interval", required_argument, NULL, CODE_OF(OPTION_INTERVAL)},
    {"tree", required_argument, NULL, CODE_OF(OPTION_TREE)},
    {"names-only", no_argument, NULL, CODE_OF(OPTION_NAMES_ONLY)},
    {"depth", required_argument, NULL, CODE_OF(OPTION_DEPTH)},
    {"sites", no_argument, NULL, CODE_OF(OPTION_SITES)},
    {"from", required_argument, NULL, CODE_OF(OPTION_FROM)},
    {"to", required_argument, NULL, CODE_OF(OPTION_TO)},
    {"output", required_argument, NULL, CODE_OF(OPTION_OUTPUT)},
    {"overhead", no_argument, NULL, CODE_OF(OPTION_OVERHEAD)},
    {"lines", no_argument, NULL, CODE_OF(OPTION_LINES)},
    {"sampled", no_argument, NULL, CODE_OF(OPTION_SAMPLED)},
    {"inside-mpi", no_argument, NULL, CODE_OF(OPTION_INSIDE_MPI)},
    {"outside-mpi", no_argument, NULL, CODE_OF(OPTION_OUTSIDE_MPI)},
    {"engine", required_argument, NULL, CODE_OF(OPTION_ENGINE)},
    {"credentials", required_argument, NULL, CODE_OF(OPTION_CREDENTIALS)},
    {"init", no_argument, NULL, CODE_OF(OPTION_INIT)},
    {"cluster", required_argument, NULL, CODE_OF(OPTION_CLUSTER)},
    {"again", no_argument, NULL, CODE_OF(OPTION_AGAIN)},
    {"prune", no_argument, NULL, CODE_OF(OPTION_PRUNE)},
    {"forget-lost", no_argument, NULL, CODE_OF(OPTION_FORGET_LOST)},
    {"all", no_argument, NULL, CODE_OF(OPTION_ALL)},
    {"help", no_argument, NULL, CODE_OF(OPTION_HELP)},
    {"version", no_argument, NULL, CODE_OF(OPTION_VERSION)},
    {0},
};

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

static int take_report(struct options *options, const struct report *report, struct error *error)
{
    if (report && options->report)
        return error_set(error, "one report at a time: '%s' or '%s'", options->report->name,
                         report->name);
    options->report = report;
    return report ? 0 : -1;
}

static int take_craypat_word(struct options *options, const char *word, struct error *error)
{
    if (strchr(word, ','))
        return error_set(error, "one report at a time, not '%s'", word);
    const struct craypat_word *meaning = craypat_find(word, error);
    if (!meaning)
        return -1;
    options->given |= meaning->flags;
    if (!options->by)
        options->by = meaning->by;
    if (!options->sort && strcmp(word, "heap_leaks") == 0)
        options->sort = "leaked_bytes";
    return take_report(options, meaning->report, error);
}

static bool takes_two(const struct report *report)
{
    return report->operand && strchr(report->operand, ' ');
}

static int take_word(struct options *options, const char *word, struct error *error)
{
    const struct report *report = options->report;
    if (!report && strcmp(word, "help") == 0)
        options->given |= OPTION_HELP;
    else if (!report)
        return take_report(options, report_find(word, error), error);
    else if (report->operand && !options->operand)
        options->operand = word;
    else if (takes_two(report) && !options->second_operand)
        options->second_operand = word;
    else if (takes_two(report))
        return error_set(error, "%s takes %s, and no more", report->name, report->operand);
    else if (report->operand)
        return error_set(error, "%s takes one %s; put it in quotes", report->name, report->operand);
    else
        return error_set(error, "%s takes no argument, but got '%s'; a job is named with --job",
                         report->name, word);
    return 0;
}

static void keep_text(struct options *options, uint64_t option, const char *value)
{
    const struct {
        uint64_t option;
        const char **text;
    } places[] = {
        {OPTION_ITERATIONS, &options->iterations},
        {OPTION_INTERVAL, &options->interval},
        {OPTION_JOB, &options->job},
        {OPTION_STORE, &options->store},
        {OPTION_SORT, &options->sort},
        {OPTION_COLUMNS, &options->columns},
        {OPTION_BY, &options->by},
        {OPTION_SIDE, &options->side},
        {OPTION_METRIC, &options->metric},
        {OPTION_USER, &options->user},
        {OPTION_PROGRAM, &options->program},
        {OPTION_SINCE, &options->since},
        {OPTION_UNTIL, &options->until},
        {OPTION_OLDER_THAN, &options->older_than},
        {OPTION_TREE, &options->tree},
        {OPTION_DEPTH, &options->depth},
        {OPTION_TO, &options->to},
        {OPTION_OUTPUT, &options->output},
        {OPTION_FROM, &options->from},
        {OPTION_FAIL_ABOVE, &options->fail_above},
        {OPTION_KIND, &options->kind},
        {OPTION_ENGINE, &options->engine},
        {OPTION_CREDENTIALS, &options->credentials},
        {OPTION_CLUSTER, &options->cluster},
    };
    for (size_t i = 0; i < LENGTH(places); i++) {
        if (places[i].option == option)
            *places[i].text = value;
    }
}

static uint64_t option_of(int code)
{
    if (code < FIRST_CODE)
        return code == 'o' ? OPTION_OUTPUT : OPTION_HELP;
    return 1UL << (code - FIRST_CODE);
}

static const char *name_of(uint64_t option_bits)
{
    const struct option *option = long_options;
    while (option[1].name && !(option_of(option->val) & option_bits))
        option++;
    return option->name;
}

static int take_long_option(struct options *options, uint64_t option, const char *value,
                            struct error *error)
{
    options->given |= option;
    if (!value)
        return 0;
    if (!*value)
        return error_set(error, "--%s needs a value", name_of(option));
    if (option == OPTION_FORMAT)
        return take_format(options, value, error);
    if (option == OPTION_LIMIT)
        return take_limit(options, value, error);
    if (option == OPTION_RANK && !rank_set_parse(&options->ranks, value))
        return error_set(error, "--rank takes ranks and ranges such as 0,4-7, not '%s'", value);
    keep_text(options, option, value);
    return 0;
}

static int refuse_unknown(const char *argument, struct error *error)
{
    if (optopt >= FIRST_CODE)
        return error_set(error, "--%s takes no value", name_of(option_of(optopt)));
    AUTO_TEXTS struct texts known = {0};
    for (const struct option *option = long_options; option->name; option++)
        texts_add(&known, "--%s", option->name);
    AUTO_FREE char *word = must_format("%.*s", (int)strcspn(argument, "="), argument);
    return suggest(error, "option", word, &known);
}

static int take_arguments(struct options *options, int argc, char **argv, struct error *error)
{
    int result = 0;
    while (result == 0) {
        const char *argument = argv[optind];
        /* The dash hands over plain words in their place, as option 1. */
        int option = getopt_long(argc, argv, "-:ho:O:", long_options, NULL);
        if (option == -1)
            break;
        if (option == 1)
            result = take_word(options, optarg, error);
        else if (option == 'O')
            result = take_craypat_word(options, optarg, error);
        else if (option == ':')
            result = error_set(error, "%s needs a value", argument);
        else if (option == '?')
            result = refuse_unknown(argument, error);
        else
            result = take_long_option(options, option_of(option), optarg, error);
    }
    for (int i = optind; result == 0 && i < argc; i++)
        result = take_word(options, argv[i], error);
    return result;
}

/* Only push takes from a store and gives to an engine. */
static int choose_source(struct options *options, struct error *error)
{
    const struct report *report = options->report;
    if (!(report->options & OPTION_ENGINE)) {
        if (!options->engine)
            return 0;
        AUTO_TEXTS struct texts able = {0};
        for (const struct report *const *each = reports; *each; each++) {
            if ((*each)->options & OPTION_ENGINE)
                texts_add(&able, "%s", (*each)->name);
        }
        AUTO_FREE char *names = texts_join(&able, ", ", SIZE_MAX);
        return error_set(error, "%s reads files only; --engine is for %s", report->name, names);
    }
    bool reads_files = options->store && report != &report_push;
    if (reads_files && options->engine)
        return error_set(error, "%s reads either --store or --engine", report->name);
    if (!reads_files && !options->engine)
        options->engine = text_from_environment("PERFD_ENGINE");
    if (options->credentials && !options->engine && report != &report_push)
        return error_set(error, "--credentials is for an engine; name one with --engine");
    return 0;
}

int options_parse(struct options *options, int argc, char **argv, struct error *error)
{
    if (take_arguments(options, argc, argv, error) < 0)
        return -1;
    if (options->given & (OPTION_HELP | OPTION_VERSION))
        return 0;
    if (!options->report)
        options->report = &report_summary;
    const struct report *report = options->report;
    if (report->operand && report->operand[0] != '[' && !options->operand)
        return error_set(error, "%s needs %s%s (see: perfq %s --help)", report->name,
                         takes_two(report) ? "" : "a ", report->operand, report->name);
    if (choose_source(options, error) < 0)
        return -1;
    return options_refuse(options, ~(report->options | OPTIONS_ALWAYS), report->name, error);
}

int options_refuse(const struct options *options, uint64_t unwanted, const char *where,
                   struct error *error)
{
    if (!(options->given & unwanted))
        return 0;
    return error_set(error, "--%s does not apply to %s (see: perfq %s --help)",
                     name_of(options->given & unwanted), where, options->report->name);
}

void options_clear(struct options *options)
{
    rank_set_clear(&options->ranks);
}
