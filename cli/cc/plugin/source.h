/* A function as its source has it. This needs the front end, so it is not for link time. */
#pragma once

#include "cli/cc/plugin/gcc.h"

extern "C" {
#include "support/select/match.h"
}

/* False for what the compiler made up, for system headers, and where probes are declined. */
bool source_is_users(tree function);

bool source_is_main_program(tree function);

/* The body of a Fortran routine with ENTRY statements, which each entry calls: "master.0.NAME". */
bool source_is_shared_body(tree function);

/* As reports show it. */
std::string source_name(tree function);

verdict source_judge(tree function, selection *rules);
