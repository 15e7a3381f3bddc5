/* perfd-wrap as the agent of a linked program runs it; see client-lib/site_settings.h. */
#pragma once

/* Returns the exit status. */
int settings_main(void);
