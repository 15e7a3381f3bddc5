#include "cli/perfq/export/otf2/place.h"

#include <fcntl.h>
#include <otf2/otf2.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "support/cleanup.h"
#include "support/files.h"
#include "support/text.h"

#define ANCHOR ARCHIVE_NAME ".otf2"

/* The anchor is last: while it is missing, no reader takes the rest for an archive. */
static const char *const parts[] = {ARCHIVE_NAME, ARCHIVE_NAME ".def", ANCHOR};

static bool is_file_of_location(const char *name)
{
    const char *suffix = name + strspn(name, "0123456789");
    return suffix > name && (strcmp(suffix, ".evt") == 0 || strcmp(suffix, ".def") == 0);
}

static DIR *open_locations(int directory)
{
    int fd = openat(directory, ARCHIVE_NAME, O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    return fd < 0 ? NULL : fdopendir(fd);
}

static bool has_only_locations(int directory)
{
    AUTO_CLOSEDIR DIR *entries = open_locations(directory);
    if (!entries)
        return errno == ENOENT;
    for (struct dirent *entry; (entry = readdir(entries));) {
        const char *name = entry->d_name;
        if (!is_file_of_location(name) && strcmp(name, ".") != 0 && strcmp(name, "..") != 0)
            return false;
    }
    return true;
}

static bool is_our_anchor(const char *directory)
{
    char path[PATH_MAX];
    struct error ignored;
    struct stat status;
    if (path_format(path, &ignored, "%s/" ANCHOR, directory) < 0 || lstat(path, &status) < 0 ||
        !S_ISREG(status.st_mode))
        return false;
    OTF2_Reader *reader = OTF2_Reader_Open(path);
    if (!reader)
        return false;
    AUTO_FREE char *creator = NULL;
    OTF2_Reader_GetCreator(reader, &creator);
    OTF2_Reader_Close(reader);
    return creator && text_starts_with(creator, ARCHIVE_CREATOR " ");
}

int place_check(const char *directory, struct error *error)
{
    AUTO_CLOSE int fd = open(directory, O_DIRECTORY | O_CLOEXEC);
    if (fd < 0)
        return errno == ENOENT ? 0 : error_errno(error, "cannot export into %s", directory);
    for (size_t i = LENGTH(parts); i-- > 0;) {
        struct stat status;
        if (fstatat(fd, parts[i], &status, AT_SYMLINK_NOFOLLOW) < 0)
            continue;
        if (!is_our_anchor(directory))
            return error_set(error, "%s/%s is not perfq's to replace; name another directory",
                             directory, parts[i]);
        if (!has_only_locations(fd))
            return error_set(error,
                             "%s/" ARCHIVE_NAME " has files that are not perfq's to replace; name "
                             "another directory",
                             directory);
        break;
    }
    return 0;
}

int place_open(struct place *place, const char *directory, struct error *error)
{
    place->directory = directory;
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

static void remove_archive(int directory)
{
    unlinkat(directory, parts[2], 0);
    unlinkat(directory, parts[1], 0);
    AUTO_CLOSEDIR DIR *entries = open_locations(directory);
    for (struct dirent *entry; entries && (entry = readdir(entries));) {
        if (is_file_of_location(entry->d_name))
            unlinkat(dirfd(entries), entry->d_name, 0);
    }
    unlinkat(directory, parts[0], AT_REMOVEDIR);
}

int place_commit(struct place *place, struct error *error)
{
    /* Again, since an export can take minutes. */
    if (place_check(place->directory, error) < 0)
        return -1;
    AUTO_CLOSE int from = open(place->draft, O_DIRECTORY | O_CLOEXEC);
    AUTO_CLOSE int to = open(place->directory, O_DIRECTORY | O_CLOEXEC);
    if (from < 0 || to < 0)
        return error_errno(error, "cannot write in %s", place->directory);
    remove_archive(to);
    for (size_t i = 0; i < LENGTH(parts); i++) {
        if (renameat(from, parts[i], to, parts[i]) < 0)
            return error_errno(error, "the export is incomplete: cannot make %s/%s",
                               place->directory, parts[i]);
    }
    place->is_new = false;
    return 0;
}

void place_close(struct place *place)
{
    AUTO_CLOSE int draft = open(place->draft, O_DIRECTORY | O_CLOEXEC);
    if (draft >= 0)
        remove_archive(draft);
    rmdir(place->draft);
    if (place->is_new)
        rmdir(place->directory);
}
