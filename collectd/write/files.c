#include "collectd/write/files.h"

#include <sys/param.h>

struct use {
    bool is_seen;
    uint64_t moves[TALLY_VALUES], others[TALLY_VALUES];
};

static void add(struct use *use, uint64_t *sums, const struct profile_tally *tally)
{
    use->is_seen = true;
    for (int i = 0; i < TALLY_VALUES; i++)
        sums[i] += tally->values[i];
}

static void write_use(struct writer *writer, const struct written *written, uint32_t name,
                      const struct use *use)
{
    const char *file = profile_name(written->profile, name);
    const char *kind = profile_group(written->profile, name);
    int64_t id = 0;
    WRITE(writer, &id, "SELECT id FROM file WHERE name = ? AND kind = ?", "tt", file, kind);
    if (!id)
        WRITE(writer, &id, "INSERT INTO file (name, kind) VALUES (?, ?) RETURNING id", "tt", file,
              kind);
    const uint64_t *moves = use->moves, *others = use->others;
    WRITE(writer, NULL, "REPLACE INTO file_use VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
          "iiiiidiididi", written->process, id, I(others[FILE_OPENS]), I(moves[FILE_READS]),
          MAX(I(moves[FILE_READ_BYTES]), 0) /* ungetc takes away */,
          (double)moves[FILE_READ_TICKS] * written->tick_s, I(moves[FILE_WRITES]),
          I(moves[FILE_WRITE_BYTES]), (double)moves[FILE_WRITE_TICKS] * written->tick_s,
          I(others[FILE_OTHER_CALLS]), (double)others[FILE_OTHER_TICKS] * written->tick_s,
          I(others[FILE_IS_ESTIMATE] > 0));
}

void write_files(struct writer *writer, const struct written *written)
{
    const struct profile *profile = written->profile;
    AUTO_FREE struct use *uses = must_calloc(profile->regions.count + 1, sizeof *uses);
    FOR_TALLIES (tally, profile, TALLY_FILE_MOVES)
        add(&uses[tally->name], uses[tally->name].moves, tally);
    FOR_TALLIES (tally, profile, TALLY_FILE_OTHERS)
        add(&uses[tally->name], uses[tally->name].others, tally);
    WRITE(writer, NULL, "DELETE FROM file_use WHERE process = ?", "i", written->process);
    for (uint32_t name = 1; name <= profile->regions.count; name++) {
        if (uses[name].is_seen)
            write_use(writer, written, name, &uses[name]);
    }
}
