#include <string.h>

#include "cli/perfq/doctor/check.h"
#include "cli/perfq/render/output.h"
#include "cli/perfq/report.h"
#include "cli/perfq/sorter.h"
#include "client-lib/launch.h"

static const struct {
    const char *name;
    check *function;
} checks[] = {
    {"installation", check_installation},
    {"configuration", check_configuration},
    {"metrics", check_metrics},
    {"store", check_store},
    {"runtime directory", check_runtime},
    {"daemon", check_recording},
    {"collectors", check_collectors},
    {"site service", check_service},
    {"MPI", check_mpi},
    {"clock", check_clock},
    {"counter access", check_counters},
    {"hardware counters", check_hardware},
    {"PAPI", check_papi},
    {"sampling", check_sampling},
};

static const char *const health_words[] = {
    [HEALTH_OK] = "ok",
    [HEALTH_SKIPPED] = "skipped",
    [HEALTH_WARNING] = "warning",
    [HEALTH_FAULT] = "fault",
};

static const struct column columns[] = {
    {"check", "Check", COLUMN_TEXT, IN_ALL},
    {"status", "Status", COLUMN_TEXT, IN_ALL},
    {"detail", "Detail", COLUMN_TEXT, IN_ALL},
    {"remedy", "Remedy", COLUMN_TEXT, IN_ALL},
};

static const struct listing listing = {.columns = COLUMNS(columns)};

/* Sentences, which a table would cut. */
static void print_sentences(const struct verdict *verdict)
{
    output_hanging_line(verdict->health >= HEALTH_WARNING ? STYLE_ALERT : STYLE_PLAIN, 9,
                        "%-8s %s: %s", health_words[verdict->health], verdict->check,
                        verdict->detail);
    if (verdict->remedy[0])
        output_hanging_line(STYLE_PLAIN, 11, "%9s→ %s", "", verdict->remedy);
}

static void add_row(struct sorter *sorter, const struct verdict *verdict)
{
    struct cell cells[] = {
        cell_text(verdict->check),
        cell_text(health_words[verdict->health]),
        cell_text(verdict->detail),
        verdict->remedy[0] ? cell_text(verdict->remedy) : cell_missing(),
    };
    sorter_add(sorter, cells);
}

static int print(struct request *request)
{
    const struct options *options = &request->options;
    AUTO_SORTER struct sorter sorter = {0};
    if (sorter_init(&sorter, request, &listing) < 0)
        return -1;
    CLEANUP(config_clear) struct config config;
    struct error fault;
    struct patient patient = {&config, config_load(&config, NULL, &fault) < 0 ? fault.text : NULL,
                              options->store, options->operand, -1};
    char node[PROTOCOL_NAME_LIMIT + 1];
    launch_node(node);
    bool in_sentences = options->format == FORMAT_TABLE && !(options->given & OPTIONS_OF_ROWS);
    if (in_sentences)
        output_line(STYLE_BOLD, "Node %s", node);

    struct verdicts verdicts = {0};
    AUTO_TEXTS struct texts faults = {0};
    for (size_t i = 0, shown = 0; i < LENGTH(checks); i++) {
        check_run(checks[i].name, checks[i].function, patient, &verdicts);
        for (; shown < verdicts.all.count; shown++) {
            const struct verdict *verdict = &verdicts.all.items[shown];
            if (verdict->health == HEALTH_FAULT)
                texts_add_once(&faults, verdict->check);
            if (in_sentences)
                print_sentences(verdict);
            else
                add_row(&sorter, verdict);
        }
    }
    free(verdicts.all.items);
    if (!in_sentences && sorter_finish(&sorter) < 0)
        return -1;
    if (in_sentences && faults.count == 0)
        output_line(STYLE_BOLD, "No faults: perfd can record jobs here.");
    AUTO_FREE char *names = texts_join(&faults, ", ", SIZE_MAX);
    return faults.count ? error_set(&request->error, "node %s has faults: %s", node, names) : 0;
}

const struct report report_doctor = {
    .name = "doctor",
    .operand = "[PROGRAM]",
    .purpose = "Checks this node, and says how to mend each fault",
    .help = "It tries the store, the runtime directory, the daemons, the MPI library, the\n"
            "clock, counters and sampling. With PROGRAM, the MPI library is that program's.\n"
            "A warning means that jobs are recorded with less than could be. The exit status\n"
            "is 1 if there is a fault, and else 0.\n\n"
            "Examples:\n"
            "  perfq doctor ./app\n"
            "  srun --ntasks-per-node 1 --label perfq doctor --format csv\n",
    .options = OPTIONS_OF_ROWS,
    .print = print,
};
