#include "proto/frame.h"

#include <endian.h>
#include <errno.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "support/text.h"

union control {
    struct cmsghdr header;
    char room[CMSG_SPACE(FRAME_FDS * sizeof(int))];
};

bool protocol_interval(const char *text, double *seconds)
{
    return text_to_decimal(text, seconds) && *seconds >= 0.01 && *seconds <= 86400;
}

size_t frame_pack(const ProtobufCMessage *message, uint8_t *buffer, size_t size)
{
    size_t length = protobuf_c_message_get_packed_size(message);
    if (length > FRAME_LIMIT || FRAME_HEADER + length > size)
        return 0;
    uint32_t header = htole32((uint32_t)length);
    memcpy(buffer, &header, FRAME_HEADER);
    return FRAME_HEADER + protobuf_c_message_pack(message, buffer + FRAME_HEADER);
}

ssize_t frame_length(const uint8_t *bytes, size_t available)
{
    uint32_t header;
    if (available < FRAME_HEADER)
        return 0;
    memcpy(&header, bytes, FRAME_HEADER);
    return le32toh(header) > FRAME_LIMIT ? -1 : FRAME_HEADER + (ssize_t)le32toh(header);
}

ssize_t frame_send(int socket, const void *bytes, size_t size, const int *fds, size_t fd_count)
{
    struct iovec data = {(void *)bytes, size};
    struct msghdr message = {.msg_iov = &data, .msg_iovlen = 1};
    union control control = {.room = {0}};
    if (fd_count > FRAME_FDS) {
        errno = EINVAL;
        return -1;
    }
    if (fd_count > 0) {
        control.header.cmsg_level = SOL_SOCKET;
        control.header.cmsg_type = SCM_RIGHTS;
        control.header.cmsg_len = CMSG_LEN(fd_count * sizeof(int));
        memcpy(CMSG_DATA(&control.header), fds, fd_count * sizeof(int));
        message.msg_control = &control;
        message.msg_controllen = CMSG_SPACE(fd_count * sizeof(int));
    }
    return TEMP_FAILURE_RETRY(sendmsg(socket, &message, MSG_DONTWAIT | MSG_NOSIGNAL));
}

ssize_t frame_receive(int socket, void *bytes, size_t size, int fds[FRAME_FDS], int *fd_count)
{
    struct iovec data = {bytes, size};
    union control control;
    struct msghdr message = {
        .msg_iov = &data,
        .msg_iovlen = 1,
        .msg_control = &control,
        .msg_controllen = sizeof control,
    };
    *fd_count = 0;
    ssize_t length = TEMP_FAILURE_RETRY(recvmsg(socket, &message, MSG_DONTWAIT | MSG_CMSG_CLOEXEC));
    if (length < 0)
        return -1;

    struct cmsghdr *header = CMSG_FIRSTHDR(&message);
    if (header && header->cmsg_level == SOL_SOCKET && header->cmsg_type == SCM_RIGHTS) {
        *fd_count = (int)((header->cmsg_len - CMSG_LEN(0)) / sizeof(int));
        memcpy(fds, CMSG_DATA(header), (size_t)*fd_count * sizeof(int));
    }
    if (message.msg_flags & MSG_CTRUNC) {
        for (int i = 0; i < *fd_count; i++)
            close(fds[i]);
        *fd_count = -1;
    }
    return length;
}
