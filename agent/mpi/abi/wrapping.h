/* All that the generated wrappers may call. */
#pragma once

#include "agent/groups/io/mpi_files.h"
#include "agent/life/process.h"
#include "agent/mpi/abi/bytes.h"
#include "agent/mpi/abi/completion.h"
#include "agent/mpi/abi/endings.h"
#include "agent/mpi/abi/posting.h"
#include "agent/mpi/abi/start.h"
#include "agent/mpi/abi/sync.h"
