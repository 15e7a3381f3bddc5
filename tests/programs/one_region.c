#include <perfd.h>

int main(void)
{
    perfd_begin("only");
    perfd_end("only");
    return 0;
}
