/* Sheds what a daemon inherits from the rank or service that started it. */
#pragma once

#include <stdbool.h>

/* Closes descriptors above `last_fd`, and resets signals, limits, CPU binding and the rest.
 * SIGTERM stays blocked, so that none is missed before the loop watches for it. */
void daemon_settle(int last_fd);

/* Once the loop watches for it. */
void daemon_accept_sigterm(void);

/* Two steps of daemon_settle. `spared` may be -1; the second raises a soft limit to the hard one.
 */
void daemon_close_above(int last_fd, int spared);
void daemon_raise_limit(int resource);

/* False if a descriptor that was just opened shows that the rest must be kept for clients. */
bool daemon_can_spare(int fd);
