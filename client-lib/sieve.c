#include "client-lib/sieve.h"

#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>

#include "build_config.h"
#include "client-lib/spawn.h"
#include "support/cleanup.h"
#include "support/files.h"
#include "support/text.h"

#define WAIT_S 60

/* The sieve gets no LD_PRELOAD, but may need the site's libraries. */
static char *library_path(void)
{
    for (char **variable = environ; variable && *variable; variable++) {
        if (text_starts_with(*variable, "LD_LIBRARY_PATH="))
            return *variable;
    }
    return NULL;
}

/* Returns the socket to it. */
static int start(const struct sieve_question *question, struct error *error)
{
    char sieve[PATH_MAX];
    int ends[2];
    if (path_beside(sieve, question->agent, PERFD_SIEVE_FROM_LIBDIR, error) < 0)
        return -1;
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0)
        return error_errno(error, "cannot start %s", sieve);
    AUTO_CLOSE int ours = ends[0];
    AUTO_CLOSE int theirs = ends[1];
    struct timeval limit = {.tv_sec = WAIT_S};
    setsockopt(ours, SOL_SOCKET, SO_SNDTIMEO, &limit, sizeof limit);
    setsockopt(ours, SOL_SOCKET, SO_RCVTIMEO, &limit, sizeof limit);
    char *const argv[] = {sieve, (char *)question->binary, (char *)question->build_id, NULL};
    char *const environment[] = {library_path(), NULL};
    return spawn_daemon(argv, environment, theirs, error) < 0 ? -1 : take_fd(&ours);
}

static bool send_text(int fd, const char *text)
{
    for (ssize_t sent; *text; text += sent) {
        if ((sent = TEMP_FAILURE_RETRY(send(fd, text, strlen(text), MSG_NOSIGNAL))) < 0)
            return false;
    }
    return shutdown(fd, SHUT_WR) == 0;
}

static bool receive(int fd, void *bytes, size_t size)
{
    for (ssize_t got; size > 0; bytes += got, size -= (size_t)got) {
        if ((got = TEMP_FAILURE_RETRY(recv(fd, bytes, size, 0))) <= 0)
            return false;
    }
    return true;
}

static struct sieve_answer *receive_answer(int fd)
{
    struct sieve_answer head;
    if (!receive(fd, &head, sizeof head) || head.size < sizeof head)
        return NULL;
    struct sieve_answer *answer =
        mmap(NULL, head.size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (answer == MAP_FAILED)
        return NULL;
    *answer = head;
    if (receive(fd, answer->exceptions, head.size - sizeof head))
        return answer;
    sieve_answer_free(answer);
    return NULL;
}

struct sieve_answer *sieve_ask(const struct sieve_question *question, struct error *error)
{
    AUTO_CLOSE int fd = start(question, error);
    if (fd < 0)
        return NULL;
    struct sieve_answer *answer = send_text(fd, question->selection) ? receive_answer(fd) : NULL;
    if (!answer)
        error_set(error, "%s gave no answer", PERFD_SIEVE_FROM_LIBDIR);
    return answer;
}

void sieve_answer_free(struct sieve_answer *answer)
{
    if (answer)
        munmap(answer, answer->size);
}

static int compare_addresses(const void *first, const void *second)
{
    const uint64_t *a = first, *b = second;
    return (*a > *b) - (*a < *b);
}

bool sieve_leaves_out(const struct sieve_answer *answer, uint64_t address)
{
    bool is_exception = bsearch(&address, answer->exceptions, answer->exception_count,
                                sizeof address, compare_addresses);
    return is_exception != answer->leaves_out_most;
}

bool sieve_matched(const struct sieve_answer *answer, size_t rule)
{
    const char *matched = (const char *)(answer->exceptions + answer->exception_count);
    return rule < answer->rule_count && matched[rule];
}
