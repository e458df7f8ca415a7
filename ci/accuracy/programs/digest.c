#include "ci/accuracy/programs/knobs.h"

#ifdef SPLIT
static OUT_OF_LINE uint64_t digest_finish(uint64_t sum, size_t amount)
{
    for (size_t i = 0; i < amount; i++)
        sum = mix(sum, ~i);
    return sum;
}
#endif

uint64_t digest(uint64_t seed, size_t amount)
{
    uint64_t sum = seed;
    for (size_t i = 0; i < amount; i++)
        sum = mix(sum, i);
#ifdef SPLIT
    sum = digest_finish(sum, amount);
#else
    for (size_t i = 0; i < amount; i++)
        sum = mix(sum, ~i);
#endif
    return sum + amount;
}
