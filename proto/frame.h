/* Messages on a stream socket: a 4-byte little-endian length, then one protobuf message. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

#include "proto/perfd.pb-c.h"

/* Raised only when a collector must behave differently for old clients, which it still serves. */
#define PROTOCOL_VERSION 1

#define PROTOCOL_NAME_LIMIT 64      /* bytes in a job's id or a node's name */
#define PROTOCOL_COMMAND_LIMIT 4095 /* bytes of a command line; the rest is cut */

/* Reads the time between two batches. */
#define PROTOCOL_INTERVAL_RANGE "seconds, from 0.01 to 86400"
bool protocol_interval(const char *text, double *seconds);

#define FRAME_HEADER 4
#define FRAME_LIMIT (1 << 20) /* bytes of message */
#define FRAME_REPLY_LIMIT (64 << 10)
#define FRAME_FDS 16 /* descriptors that one frame can carry */

/* Returns the length of the frame, or 0 if it is over the limit or `size`. */
size_t frame_pack(const ProtobufCMessage *message, uint8_t *buffer, size_t size);

/* The length, header included, of the frame that `bytes` starts with: 0 if the header is not all
 * there yet, -1 if it announces more than the limit. */
ssize_t frame_length(const uint8_t *bytes, size_t available);

/* sendmsg with descriptors, which neither blocks nor raises SIGPIPE. */
ssize_t frame_send(int socket, const void *bytes, size_t size, const int *fds, size_t fd_count);

/* recvmsg that does not block. Sets *fd_count to the number of descriptors put in `fds`, or to
 * -1 if some were lost for lack of room; those that did come are then closed. */
ssize_t frame_receive(int socket, void *bytes, size_t size, int fds[FRAME_FDS], int *fd_count);
