/* Hands a target to libFuzzer, and first puts its seeds in the directory that FUZZ_SEEDS names. */
#include <stdlib.h>

#include "support/files.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerInitialize(int *count, char ***arguments);
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

static void save_seed(const void *bytes, size_t size)
{
    static int count;
    char path[PATH_MAX];
    struct error error;
    REQUIRE(path_format(path, &error, "%s/seed-%d", getenv("FUZZ_SEEDS"), ++count) == 0);
    REQUIRE(replace_file(path, bytes, size, &error) == 0);
}

int LLVMFuzzerInitialize(int *count, char ***arguments) // NOLINT(readability-non-const-parameter)
{
    (void)count, (void)arguments;
    if (getenv("FUZZ_SEEDS"))
        fuzz_seeds(save_seed);
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    fuzz_one(bytes, size);
    return 0;
}
