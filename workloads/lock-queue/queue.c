/* Threads serve requests and add to a ledger behind one lock. The regressed build does the same
 * work while holding the lock, so the threads queue: CPU time stays, wall time grows. */
#include "workloads/common/workload.h"

#include <pthread.h>
#include <unistd.h>

enum {
    THREAD_COUNT = 4,
    STEPS_PER_REQUEST = 100000,
    BACKEND_MICROSECONDS = 500,
};

typedef struct {
    pthread_mutex_t lock;
    uint64_t total;
    size_t requests_per_thread;
} Ledger;

/* The wait for a backend overlaps between threads even on a single CPU. */
static OUT_OF_LINE uint64_t build_response(uint64_t request)
{
    uint64_t sum = request;
    usleep(BACKEND_MICROSECONDS);
    for (uint64_t step = 0; step < STEPS_PER_REQUEST; step++)
        sum = mix(sum, step);
    return sum;
}

static OUT_OF_LINE void serve_request(Ledger *ledger, uint64_t request)
{
    uint64_t response = IS_REGRESSED ? 0 : build_response(request);
    pthread_mutex_lock(&ledger->lock);
    ledger->total += IS_REGRESSED ? build_response(request) : response;
    pthread_mutex_unlock(&ledger->lock);
}

static void *serve_requests(void *argument)
{
    Ledger *ledger = argument;
    for (uint64_t request = 0; request < ledger->requests_per_thread; request++)
        serve_request(ledger, request);
    return NULL;
}

int main(int argc, char **argv)
{
    Ledger ledger = {PTHREAD_MUTEX_INITIALIZER, 0, size_option(argc, argv, "--requests", 40)};
    pthread_t threads[THREAD_COUNT];
    for (size_t i = 0; i < THREAD_COUNT; i++) {
        int error = pthread_create(&threads[i], NULL, serve_requests, &ledger);
        if (error != 0) {
            fprintf(stderr, "pthread_create: %s\n", strerror(error));
            exit(1);
        }
    }
    for (size_t i = 0; i < THREAD_COUNT; i++)
        pthread_join(threads[i], NULL);
    printf("checksum %016" PRIx64 "\n", ledger.total);
    return 0;
}
