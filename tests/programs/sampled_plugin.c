/* A library whose one function is named by -DWORK. */
#include "busy.h"

void WORK(void);

void WORK(void)
{
    BUSY(0.3);
}
