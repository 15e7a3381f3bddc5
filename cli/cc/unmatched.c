#include "cli/cc/unmatched.h"

#include <fcntl.h>
#include <gelf.h>
#include <stdio.h>

#include "cli/cc/matches.h"
#include "client-lib/sieve.h"
#include "support/alloc.h"
#include "support/cleanup.h"
#include "support/map.h"
#include "support/text.h"

static void end_elf(Elf **elf)
{
    elf_end(*elf);
}

static Elf_Data *find_record(Elf *elf)
{
    size_t names;
    GElf_Shdr header;
    if (elf_getshdrstrndx(elf, &names) < 0)
        return NULL;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        const char *name =
            gelf_getshdr(section, &header) ? elf_strptr(elf, names, header.sh_name) : NULL;
        if (name && strcmp(name, MATCHES_SECTION) == 0)
            return elf_getdata(section, NULL);
    }
    return NULL;
}

/* Fills a set with the hashes of the record's strings. */
static int read_record(const char *binary, struct map *record, struct error *error)
{
    AUTO_CLOSE int fd = open(binary, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0)
        return error_errno(error, "cannot read %s", binary);
    elf_version(EV_CURRENT);
    CLEANUP(end_elf) Elf *elf = elf_begin(fd, ELF_C_READ_MMAP, NULL);
    if (!elf || elf_kind(elf) != ELF_K_ELF)
        return error_set(error, "%s is no program, shared library or object file", binary);
    const Elf_Data *data = find_record(elf);
    for (size_t at = 0, length; data && data->d_buf && at < data->d_size; at += length + 1) {
        const char *entry = (const char *)data->d_buf + at;
        length = strnlen(entry, data->d_size - at);
        if (!map_put(record, hash_bytes(HASH_START, entry, length), record))
            return error_set(error, "out of memory");
    }
    return 0;
}

static bool has_entry(const struct map *record, const struct rule *rule, bool matched)
{
    AUTO_FREE char *entry = must_format(MATCHES_FORMAT, rule_identity(rule), matched);
    return map_get(record, hash_bytes(HASH_START, entry, strlen(entry)));
}

static int mark_matches(struct selection *selection, const char *binary, const char *agent,
                        struct error *error)
{
    CLEANUP(map_clear) struct map record = {0};
    struct sieve_question question = {agent, binary, "", selection->source};
    struct sieve_answer *answer =
        read_record(binary, &record, error) < 0 ? NULL : sieve_ask(&question, error);
    if (!answer)
        return -1;
    for (size_t i = 0; i < selection->count; i++) {
        struct rule *rule = &selection->rules[i];
        rule->matched |=
            has_entry(&record, rule, true) ||
            (rule_is_of_list(rule) && !has_entry(&record, rule, false) && sieve_matched(answer, i));
    }
    sieve_answer_free(answer);
    return 0;
}

int unmatched_list(struct selection *selection, const char *path, char *const *binaries,
                   const char *agent, struct error *error)
{
    for (; *binaries; binaries++) {
        if (mark_matches(selection, *binaries, agent, error) < 0)
            return -1;
    }
    int count = 0;
    for (size_t i = 0; i < selection->count; i++) {
        const struct rule *rule = &selection->rules[i];
        if (rule->matched)
            continue;
        AUTO_FREE char *line =
            must_format("%s:%d: nothing matched %s", path, rule->line, rule->text);
        text_make_printable(line);
        puts(line);
        count++;
    }
    return fflush(stdout) == 0 ? count : error_errno(error, "cannot write the list");
}
