/* The frame of a program without MPI whose argument names one of its functions. */
#pragma once

#include "check.h"

struct scenario {
    const char *name;
    void (*run)(void);
};

#define SCENARIO(function) ((struct scenario){#function, function})

#define SERIAL_SCENARIOS(...)                                       \
    int main(int argc, char **argv)                                 \
    {                                                               \
        const struct scenario all[] = {__VA_ARGS__};                \
        all[choose_scenario(all, COUNT_OF(all), argc, argv)].run(); \
        return 0;                                                   \
    }

static inline int choose_scenario(const struct scenario *all, int count, int argc, char **argv)
{
    CHECK(argc == 2);
    int chosen = 0;
    while (chosen < count && strcmp(all[chosen].name, argv[1]) != 0)
        chosen++;
    CHECK(chosen < count);
    return chosen;
}
