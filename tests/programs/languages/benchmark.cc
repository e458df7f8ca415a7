// A Google Benchmark program. Only `planted` grows with the variable UNITS.
#include <benchmark/benchmark.h>
#include <cstdlib>

__attribute__((noinline)) static unsigned long planted(unsigned long sum, long rounds)
{
    while (rounds-- > 0)
        sum = (sum ^ sum >> 29) * 6364136223846793005UL + 1;
    return sum;
}

static void BM_mix(benchmark::State &state)
{
    const long rounds = 1000 * std::atol(std::getenv("UNITS"));
    unsigned long sum = 1;
    for (auto _ : state)
        benchmark::DoNotOptimize(sum = planted(sum, rounds));
}
BENCHMARK(BM_mix);
BENCHMARK_MAIN();
