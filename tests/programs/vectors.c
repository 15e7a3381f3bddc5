/* Loops that the compiler turns into calls of libmvec, with arguments that libmvec hands to libm.
 */
#include <math.h>
#include <stdio.h>

#define COUNT 1024

static double doubles[COUNT];
static float floats[COUNT];

int main(void)
{
    static volatile double step = 1e12;
    for (int i = 0; i < COUNT; i++) {
        doubles[i] = i * step;
        floats[i] = (float)i / 8;
    }
    for (int i = 0; i < COUNT; i++)
        doubles[i] = pow(2 + sin(doubles[i]), doubles[i] / 1e12);
    for (int i = 0; i < COUNT; i++)
        floats[i] = expf(floats[i]);
    for (int i = 0; i < COUNT; i++)
        printf("%a %a\n", doubles[i], floats[i]);
    return 0;
}
