/* Run by the build: prints the source of blank.h's bytes. */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>

#include "sql/db.h"
#include "sql/schema.h"

int main(void)
{
    struct error error;
    AUTO_DB sqlite3 *db = db_open(":memory:", SQLITE_OPEN_READWRITE, &error);
    if (!db || db_run(db, SCHEMA_PAGES, &error) < 0 || schema_migrate(db, &error) < 0)
        errx(EXIT_FAILURE, "%s", error.text);
    sqlite3_int64 size;
    unsigned char *bytes = sqlite3_serialize(db, "main", &size, 0);
    if (!bytes)
        errx(EXIT_FAILURE, "out of memory");

    printf("#include \"sql/blank.h\"\nconst size_t blank_size = %lld;\n", size);
    printf("const unsigned char blank_bytes[] = {\n");
    for (sqlite3_int64 i = 0; i < size; i++)
        printf("%d,%s", bytes[i], i % 32 == 31 ? "\n" : "");
    printf("};\n");
    sqlite3_free(bytes);
    return fflush(stdout) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
