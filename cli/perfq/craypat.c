#include "cli/perfq/craypat.h"

#include "support/suggest.h"

static const struct craypat_word words[] = {
    {"profile", &report_timing, NULL, 0},
    {"callers", &report_callers, NULL, 0},
    {"calltree", &report_calltree, NULL, 0},
    {"heap", &report_heap, NULL, 0},
    {"mpi", &report_mpi, NULL, 0},
    {"load_balance", &report_balance, NULL, 0},
    {"ca", &report_callers, NULL, 0},
    {"ct", &report_calltree, NULL, 0},
    {"lb", &report_balance, NULL, 0},
    {"ca+src", &report_callers, NULL, OPTION_SITES},
    {"ct+src", &report_calltree, NULL, OPTION_SITES},
    {"callers+src", &report_callers, NULL, OPTION_SITES},
    {"calltree+src", &report_calltree, NULL, OPTION_SITES},
    {"profile_pe.th", &report_timing, "thread", 0},
    {"profile_pe_th", &report_timing, "thread", 0},
    {"load_balance_function", &report_balance, NULL, 0},
    {"load_imbalance_thread", &report_balance, "thread", 0},
    {"mpi_callers", &report_mpi, NULL, 0},
    {"heap_program", &report_heap, "rank", 0},
    {"heap_hiwater", &report_heap, NULL, 0},
    {"heap_leaks", &report_heap, NULL, 0},
    {"read_stats", &report_io, NULL, 0},
    {"write_stats", &report_io, NULL, 0},
};

const struct craypat_word *craypat_find(const char *word, struct error *error)
{
    const char *known[LENGTH(words) + 1] = {0};
    for (size_t i = 0; i < LENGTH(words); i++)
        known[i] = words[i].word;
    int found = suggest_or_find(error, "-O report", word, known);
    return found < 0 ? NULL : &words[found];
}
