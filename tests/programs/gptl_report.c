/* One timer and GPTL's report, with no other call of a library. */
#include <gptl.h>

int main(void)
{
    return GPTLinitialize() || GPTLstart("solve") || GPTLstop("solve") || GPTLpr(0) ||
           GPTLfinalize();
}
