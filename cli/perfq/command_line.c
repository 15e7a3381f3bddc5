#include "cli/perfq/command_line.h"

#include <string.h>

#include "cli/perfq/craypat.h"
#include "support/flags.h"
#include "support/text.h"

/* What getopt calls an option: its place in option_kinds, above the letters of short options. */
#define FIRST_CODE 256
#define MOST_OPTIONS 64 /* each has a bit */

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

static const struct option_kind *kind_of(int code)
{
    if (code < FIRST_CODE)
        return option_kind_of(code == 'o' ? OPTION_OUTPUT : OPTION_HELP);
    return &option_kinds[code - FIRST_CODE];
}

static int take_arguments(struct options *options, int argc, char **argv, struct error *error)
{
    struct option long_options[MOST_OPTIONS + 1] = {0};
    for (int i = 0; option_kinds[i].name; i++) {
        int argument = option_has_value(&option_kinds[i]) ? required_argument : no_argument;
        long_options[i] = (struct option){option_kinds[i].name, argument, NULL, FIRST_CODE + i};
    }
    int result = 0;
    while (result == 0) {
        /* The dash hands over plain words in their place, as option 1. */
        int option = flags_next(argc, argv, "-:ho:O:", long_options, error);
        if (option == FLAGS_END)
            break;
        if (option == 1)
            result = take_word(options, optarg, error);
        else if (option == 'O')
            result = take_craypat_word(options, optarg, error);
        else if (option == FLAGS_WRONG)
            result = error_set(error, "%s (see: perfq --help)", error->text);
        else
            result = options_take(options, kind_of(option), optarg, error);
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

int command_line_parse(struct options *options, int argc, char **argv, struct error *error)
{
    if (take_arguments(options, argc, argv, error) < 0)
        return -1;
    if (options->given & (OPTION_HELP | OPTION_VERSION))
        return 0;
    if (!options->report)
        options->report = &report_summary;
    const struct report *report = options->report;
    options->report_name = report->name;
    if (report->operand && report->operand[0] != '[' && !options->operand)
        return error_set(error, "%s needs %s%s (see: perfq %s --help)", report->name,
                         takes_two(report) ? "" : "a ", report->operand, report->name);
    if (choose_source(options, error) < 0)
        return -1;
    return options_refuse(options, ~(report->options | OPTIONS_ALWAYS), report->name, error);
}
