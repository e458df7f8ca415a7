/* Compute-bound: arithmetic of many kinds on data that fits the first-level cache. */
#include "ci/accuracy/programs/knobs.h"

#include <math.h>

enum {
    ROUND_COUNT = 13,
    ORDER = 16,
};

static OUT_OF_LINE uint64_t escape_times(uint64_t sum, size_t amount)
{
    for (size_t point = 0; point < amount; point++) {
        double real = (double)(point % 61) / 24 - 2, imaginary = (double)(point % 47) / 47;
        double x = 0, y = 0;
        for (int step = 0; step < 100 && x * x + y * y < 4; step++, sum++) {
            double next_x = x * x - y * y + real;
            y = 2 * x * y + imaginary;
            x = next_x;
        }
    }
    return sum;
}

static OUT_OF_LINE uint64_t common_divisors(uint64_t sum, size_t amount)
{
    for (size_t i = 0; i < amount; i++) {
        uint32_t larger = next_random(&sum), smaller = next_random(&sum);
        while (smaller != 0) {
            uint32_t rest = larger % smaller;
            larger = smaller;
            smaller = rest;
        }
        sum += larger;
    }
    return sum;
}

static OUT_OF_LINE uint64_t multiply_matrices(uint64_t sum, size_t amount)
{
    uint32_t cells[ORDER][ORDER];
    for (size_t i = 0; i < ORDER * ORDER; i++)
        cells[i / ORDER][i % ORDER] = next_random(&sum);
    for (size_t i = 0; i < amount; i++) {
        size_t row = i / ORDER % ORDER, column = i % ORDER;
        uint32_t product = 1;
        for (size_t k = 0; k < ORDER; k++)
            product += cells[row][k] * cells[k][column];
        cells[row][column] = product;
    }
    return sum + cells[0][0];
}

static OUT_OF_LINE uint64_t hailstones(uint64_t sum, size_t amount)
{
    for (size_t i = 0; i < amount; i++)
        for (uint64_t n = 1 + next_random(&sum) % 100000; n != 1; sum++)
            n = n % 2 ? 3 * n + 1 : n / 2;
    return sum;
}

static OUT_OF_LINE uint64_t bitwise_crc(uint64_t sum, size_t amount)
{
    uint32_t crc = (uint32_t)sum;
    for (size_t i = 0; i < amount; i++) {
        crc ^= (uint8_t)i;
        for (int bit = 0; bit < 8; bit++)
            crc = (crc >> 1) ^ (0xedb88320U & -(crc & 1));
    }
    return sum + crc;
}

static OUT_OF_LINE uint64_t newton_roots(uint64_t sum, size_t amount)
{
    for (size_t i = 0; i < amount; i++) {
        double square = 1 + next_random(&sum) % 4096, root = square;
        for (int step = 0; step < 12; step++)
            root = (root + square / root) / 2;
        sum += (uint64_t)root;
    }
    return sum;
}

static OUT_OF_LINE uint64_t integrate_wave(uint64_t sum, size_t amount)
{
    double area = 0;
    for (size_t i = 0; i < amount; i++)
        area += fabs(sin((double)(i % 1000) / 100)) * exp(-(double)(i % 7));
    return sum + (uint64_t)area;
}

static OUT_OF_LINE uint64_t modular_powers(uint64_t sum, size_t amount)
{
    uint64_t power = 3 + sum % 1000;
    for (size_t i = 0; i < amount; i++)
        power = (power * power + i) % 1000000007;
    return sum + power;
}

static OUT_OF_LINE uint64_t insertion_sorts(uint64_t sum, size_t amount)
{
    uint32_t values[32];
    for (size_t i = 0; i < amount; i++) {
        size_t place = i % 32;
        uint32_t value = next_random(&sum);
        for (; place > 0 && values[place - 1] > value; place--)
            values[place] = values[place - 1];
        values[place] = value;
        sum += place;
    }
    return sum;
}

static SOMETIMES_INLINE uint64_t logistic_map(uint64_t sum, size_t amount)
{
    double x = (double)(1 + sum % 97) / 101;
    for (size_t i = 0; i < amount; i++)
        x = 3.9 * x * (1 - x);
    return sum + (uint64_t)(x * 1000);
}

static SOMETIMES_INLINE uint64_t count_bits(uint64_t sum, size_t amount)
{
    for (size_t i = 0; i < amount; i++)
        for (uint32_t bits = next_random(&sum); bits != 0; bits &= bits - 1)
            sum += bits & 3;
    return sum;
}

int main(int argc __attribute__((unused)), char **argv)
{
    Knobs knobs = knobs_parse(argv);
    uint64_t sum = 1;
    for (int round = 0; round < ROUND_COUNT; round++) {
        sum = RUN(escape_times, sum, 60000);
        sum = RUN(common_divisors, sum, 6000);
        sum = RUN(multiply_matrices, sum, 60000);
        sum = RUN(hailstones, sum, 3000);
        sum = RUN(bitwise_crc, sum, 50000);
        sum = RUN(newton_roots, sum, 8000);
        sum = RUN(integrate_wave, sum, 40000);
        sum = RUN(modular_powers, sum, 112000);
        sum = RUN(insertion_sorts, sum, 30000);
        sum = RUN(logistic_map, sum, 200000);
        sum = RUN(count_bits, sum, 15000);
        sum = RUN(digest, sum, 200000);
    }
    printf("%016" PRIx64 "\n", sum);
    return 0;
}
