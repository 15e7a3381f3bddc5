#include "sql/read/drive.h"

#include <endian.h>
#include <fcntl.h>
#include <pthread.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>

#include "sql/read/mount.h"
#include "sql/read/node_rows.h"
#include "sql/schema.h"
#include "support/text.h"

#define VFS_NAME "perfd-drive"
#define CONTROL_INSERT 0x70726664 /* a file control of our own, which takes a struct disk */

/* In the header of SQLite's file format. */
#define HEADER_SIZE 100
#define PAGE_SIZE_AT 16
#define CHANGE_COUNTER_AT 24
#define SCHEMA_COOKIE_AT 40
#define USER_VERSION_AT 60
#define APPLICATION_ID_AT 68
#define VALID_FOR_AT 92

#define MOST_SCHEMA_BYTES (1 << 17)

struct disk {
    int fd;
    off_t size;
    unsigned char header[HEADER_SIZE];
    struct drive_span read; /* covers all that has been, but for the first page */
};

/* To SQLite, each new disk looks like a change to the one database, so it drops its cache. */
struct slot {
    sqlite3_file base;
    struct disk disk;
    uint32_t changes;
};

static sqlite3_vfs *usual_vfs;
static _Thread_local int last_errno;

static int slot_close(sqlite3_file *file)
{
    cleanup_close(&((struct slot *)file)->disk.fd);
    return SQLITE_OK;
}

static int slot_read(sqlite3_file *file, void *bytes, int size, sqlite3_int64 offset)
{
    struct disk *disk = &((struct slot *)file)->disk;
    ssize_t got = size;
    if (offset >= HEADER_SIZE)
        disk->read = (struct drive_span){disk->read.end ? MIN(disk->read.start, offset) : offset,
                                         MAX(disk->read.end, offset + size)};
    while (offset + size > HEADER_SIZE &&
           (got = pread(disk->fd, bytes, (size_t)size, offset)) < 0) {
        if (errno != EINTR) {
            last_errno = errno;
            return SQLITE_IOERR_READ;
        }
    }
    if (offset < HEADER_SIZE)
        memcpy(bytes, disk->header + offset,
               (size_t)(offset + size < HEADER_SIZE ? size : HEADER_SIZE - offset));
    memset((char *)bytes + got, 0, (size_t)(size - got));
    return got == size ? SQLITE_OK : SQLITE_IOERR_SHORT_READ;
}

static int slot_size(sqlite3_file *file, sqlite3_int64 *size)
{
    *size = ((struct slot *)file)->disk.size;
    return SQLITE_OK;
}

static int slot_control(sqlite3_file *file, int operation, void *argument)
{
    struct slot *slot = (struct slot *)file;
    if (operation != CONTROL_INSERT)
        return SQLITE_NOTFOUND;
    struct disk *disk = argument;
    slot_close(file);
    slot->disk = *disk;
    disk->fd = -1;
    uint32_t counter = htobe32(++slot->changes);
    memcpy(slot->disk.header + CHANGE_COUNTER_AT, &counter, sizeof counter);
    memcpy(slot->disk.header + VALID_FOR_AT, &counter, sizeof counter);
    return SQLITE_OK;
}

static int slot_skip_lock(sqlite3_file *file, int level)
{
    (void)file, (void)level;
    return SQLITE_OK;
}

static int slot_has_no_traits(sqlite3_file *file)
{
    (void)file;
    return 0;
}

/* The database starts empty. Temporary files, as for sorting, are the usual ones. */
static int vfs_open(sqlite3_vfs *vfs, const char *name, sqlite3_file *file, int flags, int *granted)
{
    (void)vfs;
    static const sqlite3_io_methods methods = {
        .iVersion = 1,
        .xClose = slot_close,
        .xRead = slot_read,
        .xFileSize = slot_size,
        .xLock = slot_skip_lock,
        .xUnlock = slot_skip_lock,
        .xFileControl = slot_control,
        .xSectorSize = slot_has_no_traits,
        .xDeviceCharacteristics = slot_has_no_traits,
    };
    if (!(flags & SQLITE_OPEN_MAIN_DB))
        return usual_vfs->xOpen(usual_vfs, name, file, flags, granted);
    *(struct slot *)file = (struct slot){.base = {&methods}, .disk = {.fd = -1}};
    if (granted)
        *granted = flags;
    return SQLITE_OK;
}

/* A published file has no journal. */
static int vfs_access(sqlite3_vfs *vfs, const char *name, int flags, int *exists)
{
    (void)vfs, (void)name, (void)flags;
    *exists = false;
    return SQLITE_OK;
}

static int vfs_path(sqlite3_vfs *vfs, const char *name, int size, char *path)
{
    (void)vfs;
    sqlite3_snprintf(size, path, "%s", name);
    return SQLITE_OK;
}

static int vfs_errno(sqlite3_vfs *vfs, int size, char *text)
{
    (void)vfs, (void)size, (void)text;
    int number = last_errno ? last_errno : errno;
    last_errno = 0;
    return number;
}

static void register_vfs(void)
{
    static sqlite3_vfs vfs;
    usual_vfs = sqlite3_vfs_find(NULL);
    vfs = *usual_vfs;
    vfs.zName = VFS_NAME;
    vfs.szOsFile += (int)sizeof(struct slot);
    vfs.xOpen = vfs_open;
    vfs.xAccess = vfs_access;
    vfs.xFullPathname = vfs_path;
    vfs.xGetLastError = vfs_errno;
    sqlite3_vfs_register(&vfs, false);
}

static void disk_close(struct disk *disk)
{
    cleanup_close(&disk->fd);
}

static int disk_open(struct disk *disk, const char *path, struct error *error)
{
    struct stat facts;
    disk->fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (disk->fd < 0 || fstat(disk->fd, &facts) < 0 ||
        (S_ISREG(facts.st_mode) && pread(disk->fd, disk->header, HEADER_SIZE, 0) < 0))
        return error_set(error, "%s", strerror(errno));
    disk->size = facts.st_size;
    errno = 0;
    return S_ISREG(facts.st_mode) ? 0 : error_set(error, "it is not a file");
}

static bool schema_goes_on(const struct drive *drive, size_t *at, const void *bytes, size_t size)
{
    *at += size;
    return *at <= drive->schema.count && memcmp(drive->schema.items + *at - size, bytes, size) == 0;
}

static bool schema_append(struct drive *drive, size_t *at, const void *bytes, size_t size)
{
    drive->schema.count = *at;
    bytes_add(&drive->schema, bytes, size);
    *at += size;
    return true;
}

/* Notes the disk's schema, or else tells whether it is the noted one. */
static bool scan_schema(struct drive *drive, const struct disk *disk, bool notes)
{
    struct error ignored;
    sqlite3_stmt *row = db_prepare_kept(
        drive->db, "SELECT rootpage, sql FROM main.sqlite_master WHERE sql NOT NULL", &ignored);
    size_t at = 0;
#define TAKE_IN(bytes, size) \
    (notes ? schema_append(drive, &at, bytes, size) : schema_goes_on(drive, &at, bytes, size))
    bool is_same = row && TAKE_IN(disk->header + USER_VERSION_AT, 4) &&
                   TAKE_IN(disk->header + APPLICATION_ID_AT, 4) &&
                   TAKE_IN(disk->header + PAGE_SIZE_AT, 2);
    int result = SQLITE_ERROR;
    while (is_same && (result = sqlite3_step(row)) == SQLITE_ROW) {
        int64_t root = sqlite3_column_int64(row, 0);
        const void *text = sqlite3_column_blob(row, 1);
        is_same = text && TAKE_IN(&root, sizeof root) &&
                  TAKE_IN(text, (size_t)sqlite3_column_bytes(row, 1));
    }
#undef TAKE_IN
    sqlite3_reset(row);
    return is_same && result == SQLITE_DONE && at == drive->schema.count;
}

static off_t page_size_of(const struct disk *disk)
{
    return disk->header[PAGE_SIZE_AT] << 8 | disk->header[PAGE_SIZE_AT + 1] << 16;
}

/* The first page, without what differs in its header, and the span; NULL if it cannot be read. */
static char *read_schema_pages(const struct disk *disk, struct drive_span span, size_t *size)
{
    ssize_t first = page_size_of(disk), rest = span.end - span.start;
    *size = (size_t)(first + rest);
    if (first < HEADER_SIZE || *size > MOST_SCHEMA_BYTES)
        return NULL;
    AUTO_FREE char *pages = must_resize(NULL, *size);
    if (pread(disk->fd, pages, (size_t)first, 0) != first ||
        pread(disk->fd, pages + first, (size_t)rest, span.start) != rest)
        return NULL;
    memset(pages + CHANGE_COUNTER_AT, 0, SCHEMA_COOKIE_AT - CHANGE_COUNTER_AT);
    memset(pages + VALID_FOR_AT, 0, HEADER_SIZE - VALID_FOR_AT);
    return TAKE(pages);
}

/* Published files mostly have their schema in the very same pages, which is quick to see. */
static bool has_same_pages(const struct drive *drive, const struct disk *disk)
{
    size_t size;
    AUTO_FREE char *pages = drive->pages ? read_schema_pages(disk, drive->span, &size) : NULL;
    return pages && size == drive->pages_size && memcmp(pages, drive->pages, size) == 0;
}

static void insert(struct drive *drive, struct disk *disk)
{
    for (sqlite3_stmt *each = NULL; (each = sqlite3_next_stmt(drive->db, each));)
        sqlite3_reset(each);
    sqlite3_file_control(drive->db, "main", CONTROL_INSERT, disk);
}

static int set_up(struct drive *drive, struct error *error)
{
    if (node_rows_set_up(drive->db, error) < 0)
        return -1;
    return drive->set_up ? drive->set_up(drive->db, drive->context, error) : 0;
}

static int connect_to(struct drive *drive, struct disk *disk, struct error *error)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, register_vfs);
    drive->db = db_open("file:node?vfs=" VFS_NAME, SQLITE_OPEN_READONLY | SQLITE_OPEN_URI, error);
    if (!drive->db)
        return -1;
    insert(drive, disk);
    if (schema_check(drive->db, error) < 0)
        return -1;
    if (!scan_schema(drive, disk, true))
        return db_error(drive->db, error);
    const struct slot *slot;
    sqlite3_file_control(drive->db, "main", SQLITE_FCNTL_FILE_POINTER, &slot);
    drive->span = slot->disk.read;
    drive->pages = read_schema_pages(&slot->disk, drive->span, &drive->pages_size);
    return set_up(drive, error);
}

/* SQLite notices missing pages, but fills a part of one with zeros. */
static int check_length(const struct disk *disk, struct error *error)
{
    off_t page_size = page_size_of(disk);
    errno = 0;
    return page_size && disk->size % page_size == 0 ? 0 : error_set(error, "it is cut short");
}

static int load_mounted(struct drive *drive, struct mount *mount, const char *path,
                        struct error *error)
{
    bool needs_set_up = !drive->db;
    if (mount->load(mount, text_basename(path), &drive->db, error) < 0)
        return -1;
    if (!needs_set_up || set_up(drive, error) == 0)
        return 0;
    drive_close(drive);
    return -1;
}

int drive_load(struct drive *drive, const char *path, struct error *error)
{
    struct mount *mount = mount_of(path);
    if (mount)
        return load_mounted(drive, mount, path, error);
    CLEANUP(disk_close) struct disk disk = {.fd = -1};
    if (disk_open(&disk, path, error) < 0)
        return -1;
    if (drive->db) {
        bool is_same = has_same_pages(drive, &disk);
        insert(drive, &disk);
        if (is_same || scan_schema(drive, &disk, false))
            return check_length(&disk, error);
        drive_close(drive);
        if (disk_open(&disk, path, error) < 0)
            return -1;
    }
    if (connect_to(drive, &disk, error) == 0)
        return check_length(&disk, error);
    drive_close(drive);
    return -1;
}

void drive_close(struct drive *drive)
{
    KEEP_ERRNO;
    db_drop_kept(drive->db);
    sqlite3_close_v2(drive->db);
    free(TAKE(drive->pages));
    free(drive->schema.items);
    memset(&drive->schema, 0, sizeof drive->schema);
    drive->db = NULL;
}
