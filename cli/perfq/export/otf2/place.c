#include "cli/perfq/export/otf2/place.h"

#include <fcntl.h>
#include <otf2/otf2.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "support/cleanup.h"
#include "support/files.h"
#include "support/text.h"

#define USUAL_NAME "traces" /* as Score-P has it, and Scalasca expects it */
#define SUFFIX ".otf2"

static bool is_file_of_location(const char *name)
{
    const char *suffix = name + strspn(name, "0123456789");
    return suffix > name && (strcmp(suffix, ".evt") == 0 || strcmp(suffix, ".def") == 0);
}

static DIR *open_locations(const struct place *place, int directory)
{
    int fd = openat(directory, place->parts[PART_LOCATIONS], O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    return fd < 0 ? NULL : fdopendir(fd);
}

static bool has_only_locations(const struct place *place, int directory)
{
    AUTO_CLOSEDIR DIR *entries = open_locations(place, directory);
    if (!entries)
        return errno == ENOENT;
    for (struct dirent *entry; (entry = readdir(entries));) {
        const char *name = entry->d_name;
        if (!is_file_of_location(name) && strcmp(name, ".") != 0 && strcmp(name, "..") != 0)
            return false;
    }
    return true;
}

static bool is_our_anchor(const struct place *place)
{
    char path[PATH_MAX];
    struct error ignored;
    struct stat status;
    if (path_format(path, &ignored, "%s/%s", place->directory, place->parts[PART_ANCHOR]) < 0 ||
        lstat(path, &status) < 0 || !S_ISREG(status.st_mode))
        return false;
    OTF2_Reader *reader = OTF2_Reader_Open(path);
    if (!reader)
        return false;
    AUTO_FREE char *creator = NULL;
    OTF2_Reader_GetCreator(reader, &creator);
    OTF2_Reader_Close(reader);
    return creator && text_starts_with(creator, ARCHIVE_CREATOR " ");
}

static int check(const struct place *place, struct error *error)
{
    AUTO_CLOSE int fd = open(place->directory, O_DIRECTORY | O_CLOEXEC);
    if (fd < 0)
        return errno == ENOENT ? 0 : error_errno(error, "cannot export into %s", place->directory);
    for (size_t i = PARTS; i-- > 0;) {
        struct stat status;
        if (fstatat(fd, place->parts[i], &status, AT_SYMLINK_NOFOLLOW) < 0)
            continue;
        if (is_our_anchor(place) && has_only_locations(place, fd))
            return 0;
        return error_set(error,
                         "%s/%s is not perfq's to replace, and the archive needs that name; give "
                         "-o a new directory",
                         place->directory, place->parts[is_our_anchor(place) ? PART_LOCATIONS : i]);
    }
    return 0;
}

static bool names_anchor(const char *path)
{
    struct stat status;
    return text_ends_with(path, SUFFIX) && strspn(text_basename(path), ".") == 0 &&
           (stat(path, &status) < 0 || !S_ISDIR(status.st_mode));
}

int place_choose(struct place *place, const char *path, struct error *error)
{
    static const char *const suffixes[PARTS] = {"", ".def", SUFFIX};
    bool is_anchor = names_anchor(path);
    const char *anchor = is_anchor ? text_basename(path) : USUAL_NAME SUFFIX;
    int length = (int)(is_anchor ? (size_t)(anchor - path) : strlen(path));
    while (length > 1 && path[length - 1] == '/')
        length--;
    if (path_format(place->directory, error, "%.*s%s", length, path,
                    is_anchor && length == 0 ? "." : "") < 0)
        return -1;
    for (size_t i = 0; i < PARTS; i++) {
        if (path_format(place->parts[i], error, "%.*s%s", (int)(strlen(anchor) - strlen(SUFFIX)),
                        anchor, suffixes[i]) < 0)
            return -1;
    }
    return check(place, error);
}

int place_open(struct place *place, struct error *error)
{
    const char *directory = place->directory;
    place->is_new = mkdir(directory, ACCESSPERMS) == 0;
    if (!place->is_new && errno != EEXIST)
        return error_errno(error, "cannot make the directory %s", directory);
    char draft[PATH_MAX];
    if (path_format(draft, error, "%s/unfinished-XXXXXX", directory) < 0)
        return -1;
    if (!mkdtemp(draft))
        return error_errno(error, "cannot write in %s", directory);
    memcpy(place->draft, draft, sizeof draft);
    return 0;
}

static void remove_archive(const struct place *place, int directory)
{
    unlinkat(directory, place->parts[PART_ANCHOR], 0);
    unlinkat(directory, place->parts[PART_DEFINITIONS], 0);
    AUTO_CLOSEDIR DIR *entries = open_locations(place, directory);
    for (struct dirent *entry; entries && (entry = readdir(entries));) {
        if (is_file_of_location(entry->d_name))
            unlinkat(dirfd(entries), entry->d_name, 0);
    }
    unlinkat(directory, place->parts[PART_LOCATIONS], AT_REMOVEDIR);
}

int place_commit(struct place *place, struct error *error)
{
    /* Again, since an export can take minutes. */
    if (check(place, error) < 0)
        return -1;
    AUTO_CLOSE int from = open(place->draft, O_DIRECTORY | O_CLOEXEC);
    AUTO_CLOSE int to = open(place->directory, O_DIRECTORY | O_CLOEXEC);
    if (from < 0 || to < 0)
        return error_errno(error, "cannot write in %s", place->directory);
    remove_archive(place, to);
    for (size_t i = 0; i < PARTS; i++) {
        if (renameat(from, place->parts[i], to, place->parts[i]) < 0)
            return error_errno(error, "the export is incomplete: cannot make %s/%s",
                               place->directory, place->parts[i]);
    }
    place->is_new = false;
    return 0;
}

void place_close(struct place *place)
{
    AUTO_CLOSE int draft = open(place->draft, O_DIRECTORY | O_CLOEXEC);
    if (draft >= 0)
        remove_archive(place, draft);
    rmdir(place->draft);
    if (place->is_new)
        rmdir(place->directory);
}
