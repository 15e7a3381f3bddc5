/* Unix stream sockets that do not block, at paths of any length. Each returns -1 with errno. */
#pragma once

#include <sys/socket.h>

#define SOCKET_NAME_LIMIT 64 /* bytes after the last slash */

int socket_connect(const char *path);
int socket_connect_at(int directory, const char *name);
int socket_listen_at(int directory, const char *name);

/* Makes this process the one that clients see at the other end of an inherited socket. */
int socket_claim(int listener);

/* Who connected, or who listens. */
int socket_peer(int socket, struct ucred *peer);
