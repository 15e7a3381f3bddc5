#include "cli/perfq/help.h"

#include <stdio.h>

static const struct {
    uint64_t option;
    const char *usage, *meaning;
} common_options[] = {
    {OPTION_JOB, "--job ID[.RUN]", "Default: the job that perfq runs in, else your latest"},
    {OPTION_STORE, "--store DIR", "Where results are; default: as for perfd-wrap"},
    {OPTION_ENGINE, "--engine URL", "A ClickHouse server, such as http://host:8123"},
    {OPTION_CREDENTIALS, "--credentials INI", "Its account; default: ~/.config/perfd/engine.conf"},
    {OPTION_FORMAT, "--format FORMAT", "table (the default), csv or json"},
    {OPTION_RANK, "--rank LIST", "Only these ranks, such as 0,4-7"},
    {OPTION_SORT, "--sort COLUMN", "Largest first, or by name; COLUMN:asc or :desc to choose"},
    {OPTION_LIMIT, "--limit N", "At most N rows, or 'all'"},
    {OPTION_COLUMNS, "--columns LIST", "These columns, by their names in CSV"},
    {OPTION_OVERHEAD, "--overhead", "Also say what perfd's own probes cost"},
};

static void print_common_options(uint64_t wanted)
{
    puts("\nCommon options:");
    for (size_t i = 0; i < LENGTH(common_options); i++) {
        if (common_options[i].option & wanted)
            printf("  %-17s %s\n", common_options[i].usage, common_options[i].meaning);
    }
}

static void print_overview(void)
{
    puts("Usage: perfq [REPORT] [OPTION]...\n"
         "Shows what perfd-wrap recorded, during the job or after it.\n\n"
         "Reports:");
    for (const struct report *const *report = reports; *report; report++)
        printf("  %-17s %s\n", (*report)->name, (*report)->purpose);
    print_common_options(UINT64_MAX);
    puts("  -O WORD           A report by CrayPat's name: profile, ct, ca, lb and more\n"
         "  -h, --help        This help; after a report's name, that report's\n"
         "  --version         The version\n\n"
         "Examples:\n"
         "  mpirun -n 4 perfd-wrap ./app      Record a run\n"
         "  perfq                             See where its time went\n"
         "  perfq timing --job 1234           Time in each routine, for another job\n"
         "  perfq commmatrix --format csv     Who sent what to whom, for a script\n\n"
         "Exit status: 0 done, perhaps with warnings; 1 no such job, nothing readable, or\n"
         "a fault that doctor found; 2 wrong usage; 3 above --fail-above. More: man perfq");
}

void help_print(const struct report *report)
{
    if (!report) {
        print_overview();
        return;
    }
    printf("Usage: perfq %s [OPTION]...%s%s\n%s.\n\n%s", report->name, report->operand ? " " : "",
           report->operand ? report->operand : "", report->purpose, report->help);
    print_common_options(report->options | OPTIONS_ALWAYS);
}
