// waiter [sleep|lock]: six threads serve requests; an argument adds a wait.
#include <chrono>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

namespace shop {

std::mutex till;
volatile int served;

[[gnu::noinline]] void ask_backend()
{
    std::this_thread::sleep_for(std::chrono::milliseconds(4));
}

[[gnu::noinline]] void throttle()
{
    std::this_thread::sleep_for(std::chrono::milliseconds(25));
}

[[gnu::noinline]] void serve(bool under_lock)
{
    if (!under_lock)
        ask_backend();
    const std::lock_guard<std::mutex> guard(till);
    if (under_lock)
        ask_backend();
    served = served + 1;
}

[[gnu::noinline]] void work(const std::string &fault)
{
    for (int i = 0; i < 3; i++) {
        serve(fault == "lock");
        if (fault == "sleep")
            throttle();
    }
}

} // namespace shop

int main(int count, char **arguments)
{
    const std::string fault = count > 1 ? arguments[1] : "";
    std::vector<std::thread> threads;
    for (int i = 0; i < 6; i++)
        threads.emplace_back([&fault] { shop::work(fault); });
    for (std::thread &thread : threads)
        thread.join();
}
