/* GPTL's namelist. Fortran's run-time library does most of the reading, and shows no coverage, so
 * what comes of a file is told to libFuzzer instead. */
#include <string.h>

#include "support/hash.h"
#include "support/macros.h"
#include "tests/fuzz/fuzz.h"

void gptlprocess_namelist_(const char *path, const int *unit, int *result, size_t path_length);

/* What it calls. */
int gptlsetoption_(const int *option, const int *value);
int gptlsetutr_(const int *clock);
int gptlevent_name_to_code_(const char *name, int *code, size_t length);
void perfd_gptl_warn_(const char *text, size_t length);

__attribute__((used, retain, section("__libfuzzer_extra_counters"))) static uint8_t outcomes[4096];
static int settings, warnings;

static void note(uint64_t outcome)
{
    outcomes[outcome % LENGTH(outcomes)]++;
}

int gptlsetoption_(const int *option, const int *value)
{
    note(hash_number(hash_number(HASH_START, (uint64_t)*option), *value > 0));
    settings++;
    return 0;
}

int gptlsetutr_(const int *clock)
{
    REQUIRE(*clock >= 1 && *clock <= 7);
    return gptlsetoption_(clock, clock);
}

int gptlevent_name_to_code_(const char *name, int *code, size_t length)
{
    *code = -1;
    return memchr(name, '?', length) ? -1 : 0;
}

/* The end of a message quotes the file. */
void perfd_gptl_warn_(const char *text, size_t length)
{
    const size_t kind_length = 36;
    REQUIRE(length >= kind_length);
    note(hash_bytes(HASH_START, text, kind_length));
    warnings++;
}

bool fuzz_one(const uint8_t *bytes, size_t size)
{
    const char *path = fuzz_file(bytes, size);
    int result = 1;
    settings = warnings = 0;
    gptlprocess_namelist_(path, &(int){77}, &result, strlen(path));
    REQUIRE(result == 0 || (result == -1 && warnings == 1 && settings == 0));
    return settings > 0 && warnings == 0;
}

void fuzz_seeds(seed_taker *take)
{
    static const char *const files[] = {
        "&other a = 1 /\r\n&GPTLNL verbose = .true., wall=F ! why\r\n depthlimit = 4\r\n/",
        "&gptlnl print_method = 'Full_Tree' utr=\"nanotime\", maxthreads = -1 /\n",
        "$gptlnl eventlist = 'PAPI_TOT_CYC', 2*'GPTL_IPC',, eventlist(7:8)(1:3) = 'a' 'b' $end\n",
    };
    for (size_t i = 0; i < LENGTH(files); i++)
        take(files[i], strlen(files[i]));
}

static void make_settings(struct bytes *input, unsigned count)
{
    fuzz_print(input, "&gptlnl\n");
    fuzz_repeat(input, count, "utr = 'nanotime' ! x\n");
    fuzz_print(input, "/\n");
}

static void make_groups(struct bytes *input, unsigned count)
{
    fuzz_repeat(input, count, "&other a = 1, b = 2 /\n");
    make_settings(input, 1);
}

const struct shape fuzz_shapes[] = {
    {"settings", make_settings, 4000},
    {"other groups", make_groups, 4000},
    {0},
};
