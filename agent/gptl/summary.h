/* The functions of gptlmpi.h, as they are declared without any mpi.h. */
#pragma once

#include "agent/gptl/gptl.h"
#include "agent/gptl/ranks.h"

/* NOLINTBEGIN(readability-redundant-declaration): those of gptl.h have no parameters. */
GPTL_API int GPTLpr_summary(comm_word comm);
GPTL_API int GPTLpr_summary_file(comm_word comm, const char *path);
GPTL_API int GPTLbarrier(comm_word comm, const char *name);
/* NOLINTEND(readability-redundant-declaration) */
