/* A routine's name or signature, in parts that compare equal however they were spelt: by a user,
 * by TAU, by GCC or by the demangler. Wildcards pass through. */
#pragma once

#include <stdbool.h>

/* For "const double *ns::Grid<int>::at(unsigned long i) const": */
struct signature {
    char *whole;      /* "const double*ns::Grid<int>::at(unsigned long i)" */
    char *result;     /* "double*"; NULL if not given */
    char *name;       /* "ns::Grid<int>::at" */
    char *plain_name; /* "ns::Grid::at" */
    char *parameters; /* "unsignedlong"; NULL if not given */
    char *memory;     /* which they all lie in */
};

/* Any text is some signature. False if memory ran out. */
bool signature_parse(struct signature *signature, const char *text);
void signature_clear(struct signature *signature);
