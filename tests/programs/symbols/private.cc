/* Functions for which GCC records no linkage name. */
#include <utility>

volatile long sink;

namespace
{
struct Item {
    long key;
    void touch(const char *const *text, unsigned long size) const
    {
        sink = key + size + **text;
    }
};
} // namespace

namespace shapes
{
static void scale(double factor)
{
    sink = factor;
}

static void scale(int (&factors)[2], const std::pair<const short, bool> *pair, int (*step)(int))
{
    sink = factors[sink] + pair->first + (step != nullptr);
}

template <typename Call, int count> void repeat(Call &&call)
{
    sink = count;
    call(sink);
}
} // namespace shapes

int main(int count, char **arguments)
{
    int factors[2] = {count, count};
    const std::pair<const short, bool> pair(count, true);
    auto first = [](int value) { sink = value; };
    auto second = [count](long value) { sink = value * count; };
    auto third = [](const auto &one, auto other) { sink = one * other; };
    first(count);
    third(count, 2);
    Item{count}.touch(arguments, sink);
    shapes::scale(count * 0.5);
    shapes::scale(factors, &pair, nullptr);
    shapes::repeat<decltype(second) &, 3>(second);
}
