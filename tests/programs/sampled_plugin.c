/* A library whose one function is named by -DWORK. */
#include "busy.h"

#ifndef WORK
#define WORK work
#endif

void WORK(void);

void WORK(void)
{
    BUSY(0.3);
}
