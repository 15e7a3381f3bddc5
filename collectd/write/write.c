#include "collectd/write/write.h"

#include <inttypes.h>
#include <string.h>

#include "collectd/binary.h"
#include "proto/constructs.h"
#include "support/cleanup.h"
#include "support/text.h"

sqlite3_stmt *write_statement(struct writer *writer, const char *sql)
{
    if (writer->failed)
        return NULL;
    sqlite3_stmt *statement = map_get(&writer->statements, (uintptr_t)sql);
    if (!statement && (statement = db_prepare_kept(writer->db, sql, writer->error)))
        must_put(&writer->statements, (uintptr_t)sql, statement);
    writer->failed = !statement;
    return statement;
}

bool write_next_row(struct writer *writer, sqlite3_stmt *row)
{
    if (sqlite3_step(row) == SQLITE_ROW)
        return true;
    if (sqlite3_reset(row) != SQLITE_OK)
        writer->failed = db_error(writer->db, writer->error) < 0;
    return false;
}

void write_finish(struct writer *writer)
{
    MAP_FOREACH (slot, &writer->statements)
        sqlite3_reset(slot->value);
    map_clear(&writer->statements);
    map_clear(&writer->regions);
    map_clear(&writer->sites);
    map_clear(&writer->functions);
}

typedef int64_t id_source(struct writer *writer, const struct profile *profile,
                          const struct profile_path *path);

static int64_t known_id(struct writer *writer, struct map *known, uint64_t key, id_source *source,
                        const struct profile *profile, const struct profile_path *path)
{
    int64_t id = (int64_t)(uintptr_t)map_get(known, key);
    if (!id && (id = source(writer, profile, path)))
        must_put(known, key, (void *)(uintptr_t)id);
    return id;
}

static uint64_t place_key(const struct profile *profile, const struct profile_path *path)
{
    const struct binary *binary = path->object ? profile->objects.items[path->object - 1] : NULL;
    return hash_number(hash_number(HASH_START, (uintptr_t)binary), path->address);
}

static bool is_function(const struct profile *profile, const struct profile_path *path)
{
    return !profile_name(profile, path->region)[0] && path->address;
}

static struct site describe(const struct profile *profile, const struct profile_path *path,
                            struct binary *binary)
{
    if (binary)
        return is_function(profile, path) ? binary_describe_function(binary, path->address - 1)
                                          : binary_describe(binary, path->address);
    /* Code that was made at run time belongs to no file. */
    char *label = must_format("?+0x%" PRIx64, path->address);
    return (struct site){.label = label,
                         .function = is_function(profile, path) ? must_strdup(label) : NULL};
}

static int64_t find_or_add_site(struct writer *writer, const struct profile *profile,
                                const struct profile_path *path)
{
    struct binary *binary = path->object ? profile->objects.items[path->object - 1] : NULL;
    const char *object = binary ? binary_path(binary) : "";
    const char *build_id = binary ? binary_build_id(binary) : "";
    int64_t id = 0;
    WRITE(writer, &id, "SELECT id FROM site WHERE object = ? AND build_id = ? AND address = ?",
          "tti", object, build_id, I(path->address));
    if (id || writer->failed)
        return id;

    struct site site = describe(profile, path, binary);
    WRITE(writer, NULL,
          "INSERT INTO site (object, build_id, address, function, file, line, label)"
          " VALUES (?, ?, ?, ?, ?, ?, ?)",
          "ttiTTIt", object, build_id, I(path->address), site.function, site.file,
          or_null(site.line), site.label);
    site_clear(&site);
    return sqlite3_last_insert_rowid(writer->db);
}

int64_t write_site(struct writer *writer, const struct profile *profile,
                   const struct profile_path *path)
{
    if (!path->object && !path->address)
        return -1;
    return known_id(writer, &writer->sites, place_key(profile, path), find_or_add_site, profile,
                    path);
}

/* GCC names a body that it outlines after its function, with a suffix. Clang's name says nothing.
 */
static char *name_by_site(const char *kind, const struct site *site)
{
    const char *function = site->file ? site->function : "";
    const char *suffix = strstr(function, "._omp_fn."), *clone = strstr(function, " [clone ");
    if (text_starts_with(function, ".omp_"))
        return must_format("%s%s:%d", kind, text_basename(site->file), site->line);
    if (!suffix)
        return must_format("%s%s", kind, site->label);
    return must_format("%s%.*s (%s:%d)", kind, (int)((clone ? clone : suffix) - function), function,
                       text_basename(site->file), site->line);
}

/* NULL for any other region than one of OpenMP's that is named by its place. */
static char *construct_name(const struct profile *profile, const struct profile_path *path)
{
    const char *kind = profile_name(profile, path->region);
    size_t length = strlen(kind);
    if (strcmp(profile_group(profile, path->region), CONSTRUCT_GROUP) != 0 || length < 2 ||
        strcmp(kind + length - 2, ": ") != 0)
        return NULL;
    struct site site =
        describe(profile, path, path->object ? profile->objects.items[path->object - 1] : NULL);
    char *name = name_by_site(kind, &site);
    site_clear(&site);
    return name;
}

/* A function has the name of its path's site. */
static int64_t find_or_add_region(struct writer *writer, const struct profile *profile,
                                  const struct profile_path *path)
{
    int64_t id = 0;
    AUTO_FREE char *construct = construct_name(profile, path);
    const char *name = construct ? construct : profile_name(profile, path->region);
    const char *group = profile_group(profile, path->region);
    if (is_function(profile, path)) {
        int64_t site = write_site(writer, profile, path);
        WRITE(writer, &id,
              "REPLACE INTO region (id, name, \"group\") SELECT region.id, function, ?2"
              " FROM site LEFT JOIN region ON name = function AND \"group\" = ?2"
              " WHERE site.id = ?1 RETURNING id",
              "it", site, group);
        return id;
    }
    WRITE(writer, &id, "SELECT id FROM region WHERE name = ? AND \"group\" = ?", "tt", name, group);
    if (id)
        return id;
    WRITE(writer, NULL, "INSERT INTO region (name, \"group\") VALUES (?, ?)", "tt", name, group);
    return sqlite3_last_insert_rowid(writer->db);
}

int64_t write_region(struct writer *writer, const struct profile *profile,
                     const struct profile_path *path)
{
    uint64_t key = hash_text(place_key(profile, path), profile_name(profile, path->region));
    key = hash_text(key, profile_group(profile, path->region));
    return known_id(writer, &writer->regions, key, find_or_add_region, profile, path);
}

int64_t write_event(struct writer *writer, const char *name)
{
    int64_t id = 0;
    WRITE(writer, &id, "SELECT id FROM event WHERE name = ?", "t", name);
    if (!id)
        WRITE(writer, &id, "INSERT INTO event (name) VALUES (?) RETURNING id", "t", name);
    return id;
}

void write_loss(struct writer *writer, int64_t process, const char *kind, uint64_t count,
                const char *description)
{
    WRITE(writer, NULL,
          "INSERT INTO loss (process, kind, count, description) VALUES (?, ?, ?, ?)"
          " ON CONFLICT DO UPDATE SET count = count + excluded.count",
          "itit", process, kind, I(count), description);
}
