/* Turns the lines of a catalogue's file into entries, without yet checking what they refer to. */
#pragma once

#include "support/counters/catalogue.h"
#include "support/ini_file.h"

struct section_reader {
    struct catalogue *catalogue;
    size_t first_new; /* the first entry from this file */
    int section_line; /* of the section that the last entry came from */
};

/* Its owner is a section_reader. */
ini_taker section_take;
