/* The report's one file: the page from page/, as bundle.py joined it, around the run's data. */
#pragma once

#include <jansson.h>
#include <stdio.h>

/* The size of the file without any data. */
size_t page_frame_size(void);

void page_write(FILE *file, const json_t *data);
