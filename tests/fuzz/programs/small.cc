// Small enough to mutate, with inlining, private C++ functions, a PLT stub and a realigned frame.
extern "C" int outside(void *);

namespace {
template <typename T, int N> struct Box {
    T items[N];
    T sum(const char *, ...) const { return items[0] + outside((void *)this); }
    T operator()(T (*by)(T &&), int Box::*) { return by(T(items[1])) + outside(this); }
};
} // namespace

static inline int twice(long unsigned value, int (&row)[2])
{
    return outside(row) + [&](short step) { return outside(&value) + step; }(2);
}

extern "C" int grow(int size)
{
    alignas(64) int row[2] = {size, 1};
    return outside(__builtin_alloca(size)) + twice(size, row);
}

extern "C" int start(int count, int (*by)(int &&))
{
    Box<int, 2> box = {{count, grow(count)}};
    return box(by, nullptr) + outside(&box);
}
