#include "client-lib/socket.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/un.h>

#include "support/cleanup.h"

#define BACKLOG 4096

/* An address holds 107 bytes, so the way there goes by a descriptor. */
static struct sockaddr_un address_at(int fd, const char *name)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, "/proc/thread-self/fd/%d%s%.*s", fd,
             name[0] ? "/" : "", SOCKET_NAME_LIMIT, name);
    return address;
}

static int new_socket(void)
{
    return socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
}

int socket_connect_at(int directory, const char *name)
{
    struct sockaddr_un address = address_at(directory, name);
    AUTO_CLOSE int fd = new_socket();
    if (fd < 0 || connect(fd, (struct sockaddr *)&address, sizeof address) < 0)
        return -1;
    return take_fd(&fd);
}

int socket_connect(const char *path)
{
    AUTO_CLOSE int file = open(path, O_PATH | O_CLOEXEC);
    return file < 0 ? -1 : socket_connect_at(file, "");
}

int socket_listen_at(int directory, const char *name)
{
    struct sockaddr_un address = address_at(directory, name);
    AUTO_CLOSE int fd = new_socket();
    if (fd < 0 || bind(fd, (struct sockaddr *)&address, sizeof address) < 0 || socket_claim(fd) < 0)
        return -1;
    return take_fd(&fd);
}

int socket_claim(int listener)
{
    return listen(listener, BACKLOG);
}

int socket_peer(int socket, struct ucred *peer)
{
    socklen_t size = sizeof *peer;
    return getsockopt(socket, SOL_SOCKET, SO_PEERCRED, peer, &size);
}
