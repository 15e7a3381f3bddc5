/* Each file gets calls and bytes that are known in advance. It is built plain, and also fortified
 * with 64-bit offsets, which turns most names into others. */
#include <aio.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdarg.h>
#include <sys/eventfd.h>
#include <sys/sendfile.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <wchar.h>

#include "serial.h"

static char data[4096];

/* The compiler must not know these. */
static volatile int read_only = O_RDONLY;
static volatile size_t ten = 10;

static int create(const char *name)
{
    int fd = open(name, O_RDWR | O_CREAT | O_TRUNC, 0640);
    CHECK(fd >= 0);
    return fd;
}

static void put(int fd, size_t bytes)
{
    CHECK(write(fd, data, bytes) == (ssize_t)bytes);
}

static void posix(void)
{
    struct iovec parts[] = {{data, 3}, {data, 7}};
    struct stat status;
    int fd = create("posix");
    errno = EDOM;
    put(fd, 100);
    CHECK(errno == EDOM && pwrite(fd, data, 200, 100) == 200);
    CHECK(writev(fd, parts, 2) + pwritev(fd, parts, 2, 0) + pwritev2(fd, parts, 2, 0, 0) == 30);
    CHECK(fsync(fd) == 0 && fstat(fd, &status) == 0 && (status.st_mode & 0700) == 0600);
    CHECK(read(fd, data, 0) == 0 && close(fd) == 0);

    fd = open("posix", read_only);
    CHECK(read(fd, data, ten) + pread(fd, data, ten, 295) == 15);
    CHECK(readv(fd, parts, 2) + preadv(fd, parts, 2, 0) + preadv2(fd, parts, 2, 0, 0) == 30);
    CHECK(write(fd, data, 1) < 0 && errno == EBADF && close(fd) == 0);
    CHECK(read(fd, data, 1) < 0 && errno == EBADF);
    CHECK(open("missing", read_only) < 0 && errno == ENOENT);
}

static void places(void)
{
    CHECK(mkdir("sub", 0700) == 0 && symlink("sub/inner", "link") == 0);
    int directory = open("sub", O_PATH);
    int fd = openat(directory, "inner", O_WRONLY | O_CREAT, 0600);
    put(fd, 1);
    CHECK(close(fd) + close(openat(directory, "inner", read_only)) == 0 && chdir("sub") == 0);
    fd = open("inner", O_WRONLY);
    CHECK(chdir("..") == 0);
    put(fd, 2);
    put(creat("link", 0600), 4);

    char pattern[] = "tempXXXXXX";
    fd = mkostemp(pattern, O_CLOEXEC);
    CHECK(unlink(pattern) == 0);
    put(fd, 33);
    fd = create("draft");
    CHECK(rename("draft", "final") == 0);
    put(dup(fd), 5);
    put(create("a \"b\",'c';\n\033[1m--"), 6);
    FILE *nameless = tmpfile();
    CHECK(fwrite(data, 1, 17, nameless) == 17 && fclose(nameless) == 0);
}

/* Whichever way a number was freed, the pipe that gets it next is not the file. */
static void reuse(int fd)
{
    int ends[2];
    CHECK(pipe(ends) == 0 && ends[0] == fd);
    put(ends[1], 1);
    CHECK(read(ends[0], data, 1) == 1 && close(ends[0]) + close(ends[1]) == 0);
}

static void descriptors(void)
{
    int first = create("first"), second = create("second");
    put(dup(first), 1);
    put(fcntl(first, F_DUPFD, 100), 2);
    put(dup2(first, 100), 4);
    put(dup2(second, 100), 8);
    put(dup3(first, 100, O_CLOEXEC), 16);
    CHECK(close_range(first, ~0U, 0) == 0);
    reuse(first);
    CHECK(fclose(fdopen(first = create("adopted"), "w")) == 0);
    reuse(first);
    CHECK(closedir(fdopendir(first = open("sub", read_only))) == 0);
    reuse(first);

    int ends[2], counter = eventfd(1, 0);
    CHECK(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0 && read(counter, data, 8) == 8);
    put(ends[0], 9);
}

static void copies(void)
{
    int from = create("source"), to = create("target");
    put(from, 1000);
    off_t offset = 0;
    CHECK(sendfile(to, from, &offset, 300) == 300);
    CHECK(copy_file_range(from, &offset, to, NULL, 2000, 0) == 700);
}

__attribute__((format(printf, 2, 3))) static int print(FILE *stream, const char *format, ...)
{
    va_list list;
    va_start(list, format);
    int result = vfprintf(stream, format, list);
    va_end(list);
    return result;
}

static void buffered(void)
{
    static const char *volatile line = "line\n";
    FILE *stream = fopen("buffered", "w");
    CHECK(fprintf(stream, "%d %.1f\n", 1234, 2.5) + print(stream, "%s", line) == 14);
    CHECK(fputs(line, stream) >= 0 && fputs_unlocked(line, stream) >= 0);
    CHECK(fputc('a', stream) == 'a' && putc('b', stream) == 'b');
    CHECK(fwrite(data, 10, ten, stream) + fwrite_unlocked(data, 2, ten, stream) == 20);
    CHECK(fflush(stream) == 0 && dprintf(fileno(stream), "%4d", 1) == 4);

    int whole = 0;
    double part = 0;
    char text[32], *grown = NULL;
    size_t room = 0;
    CHECK(freopen("buffered", "r", stream));
    CHECK(fscanf(stream, "%d %lf\n", &whole, &part) == 2); /* NOLINT(cert-err34-c) */
    CHECK(whole == 1234 && part == 2.5);
    CHECK(fgets(text, (int)ten, stream) && fgets_unlocked(text, (int)ten, stream));
    CHECK(getline(&grown, &room, stream) == 5 && fgetc(stream) == 'a');
    CHECK(ungetc('a', stream) == 'a' && getc(stream) == 'a');
    CHECK(fread(data, 1, ten, stream) + fread_unlocked(data, 1, 100 * ten, stream) == 125);
    CHECK(fclose(stream) == 0);

    stream = open_memstream(&grown, &room);
    CHECK(fprintf(stream, "%d", 5) == 1 && fclose(stream) == 0 && room == 1);
}

static ssize_t pass_on(void *fd, const char *bytes, size_t size)
{
    return write(*(int *)fd, bytes, size);
}

static void layered(void)
{
    int fd = create("layered");
    FILE *stream = fopencookie(&fd, "w", (cookie_io_functions_t){.write = pass_on});
    CHECK(fwrite(data, 1, 50, stream) == 50 && fclose(stream) == 0);
}

static void standard(void)
{
    int number = 0;
    CHECK(scanf("%d", &number) + scanf("%d", &number) == 2); /* NOLINT(cert-err34-c) */
    CHECK(printf("%d\n", number) == 4 && fflush(stdout) == 0);
    CHECK(dup2(create("redirected"), STDOUT_FILENO) == STDOUT_FILENO);
    CHECK(puts("moved") >= 0 && putchar('!') == '!');
}

static void children(void)
{
    int fd = create("parent");
    if (fork() == 0) {
        put(fd, 1000);
        _exit(0);
    }
    CHECK(wait(NULL) > 0);
    if (vfork() == 0) /* NOLINT(clang-analyzer-security.insecureAPI.vfork) */
        _exit(dup2(open("of-child", O_WRONLY | O_CREAT, 0600), fd) < 0); /* NOLINT */
    CHECK(wait(NULL) > 0);
    put(fd, 7);
}

static void forms(void)
{
    posix();
    places();
    descriptors();
    copies();
    buffered();
    layered();
    children();
    standard();
}

static void *spell(void *stream)
{
    for (int i = 0; i < 300000; i++)
        CHECK(fputc('x', stream) == 'x');
    return NULL;
}

static void threads(void)
{
    pthread_t all[4];
    FILE *streams[] = {fopen("even", "w"), fopen("odd", "w")};
    for (int i = 0; i < 4; i++)
        CHECK(pthread_create(&all[i], NULL, spell, streams[i % 2]) == 0);
    for (int i = 0; i < 4; i++)
        pthread_join(all[i], NULL);
}

/* Two names of 1,500 bytes that differ in the middle, and then more files than there is room for.
 */
static void many(void)
{
    char name[256];
    int home = open(".", O_PATH);
    for (int branch = 0; branch < 2; branch++) {
        for (int depth = 0; depth < 7; depth++) {
            (void)snprintf(name, sizeof name, "%0200d", depth == 3 ? branch : 0);
            CHECK((mkdir(name, 0700) == 0 || errno == EEXIST) && chdir(name) == 0);
        }
        put(create("deep"), 1 + branch);
        CHECK(fchdir(home) == 0);
    }
    close(create("0"));
    for (int i = 1; i < 10100; i++) {
        char old[16];
        (void)snprintf(old, sizeof old, "%d", i - 1);
        (void)snprintf(name, sizeof name, "%d", i);
        CHECK(rename(old, name) == 0);
        int fd = open(name, O_WRONLY);
        put(fd, 1);
        close(fd);
    }
}

static void unlocked(void)
{
    FILE *stream = fopen("unlocked", "w+");
    CHECK(fputs("head", stream) >= 0);
    for (int i = 0; i < 10000; i++)
        CHECK(putc_unlocked('x', stream) == 'x' && (i != 5000 || fflush(NULL) == 0));
    CHECK(fseek(stream, 4, SEEK_SET) == 0);
    for (int i = 0; i < 9000; i++)
        CHECK(getc_unlocked(stream) == 'x');
}

static void rare(void)
{
    struct aiocb request = {.aio_fildes = create("later"), .aio_buf = data, .aio_nbytes = 500};
    const struct aiocb *all[] = {&request};
    CHECK(aio_write(&request) == 0 && aio_suspend(all, 1, NULL) == 0);
    CHECK(aio_return(&request) == 500);
    CHECK(fputws(L"wide", fopen("wide", "w")) >= 0);
}

static void interrupt(int signal)
{
    if (write(100, data, 3) != 3)
        _exit(signal);
}

static void *wait_for_ever(void *fd)
{
    put(101, 1);
    CHECK(read(*(int *)fd, data, 1) < 0);
    return NULL;
}

/* A handler writes to a descriptor that nobody has used, and a thread is cancelled in a read. */
static void interrupted(void)
{
    int silent[2], ready[2];
    void *result;
    pthread_t thread;
    CHECK(syscall(SYS_dup3, create("handler"), 100, 0) == 100);
    CHECK(signal(SIGUSR1, interrupt) != SIG_ERR && raise(SIGUSR1) == 0);
    CHECK(pipe(silent) + pipe(ready) == 0 && dup2(ready[1], 101) == 101);
    CHECK(pthread_create(&thread, NULL, wait_for_ever, silent) == 0);
    CHECK(read(ready[0], data, 1) == 1 && pthread_cancel(thread) == 0);
    CHECK(pthread_join(thread, &result) == 0 && result == PTHREAD_CANCELED);
    put(100, 4);
    (void)raise(SIGKILL);
}

SERIAL_SCENARIOS(SCENARIO(forms), SCENARIO(unlocked), SCENARIO(interrupted), SCENARIO(threads),
                 SCENARIO(many), SCENARIO(rare))
