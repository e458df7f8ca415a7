// Usage: planted UNITS. Only `planted` grows with UNITS.
#include <cstdlib>
#include <vector>

namespace shop {
template <typename Value> struct Basket {
    std::vector<Value> values = std::vector<Value>(1000, 3);

    __attribute__((noinline)) Value planted(long rounds) const
    {
        Value sum = 1;
        while (rounds-- > 0)
            for (Value value : values)
                sum = (sum ^ sum >> 29) * value + 1;
        return sum;
    }
};

__attribute__((noinline)) unsigned long caller(long units)
{
    return Basket<unsigned long>().planted(units * 5000) + 1;
}
} // namespace shop

int main(int, char **words)
{
    return shop::caller(std::atol(words[1])) == 0;
}
