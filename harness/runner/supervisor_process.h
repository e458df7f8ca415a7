/* What hotgate and a supervisor share: a socket for one-byte messages, and memory for the rest. */
#pragma once

#include "harness/runner/supervisor.h"

#include <limits.h>
#include <semaphore.h>

typedef enum {
    MESSAGE_HOLD = 1, /* answered by MESSAGE_HELD, and by MESSAGE_ENDED when the job is over */
    MESSAGE_ABORT,
    MESSAGE_SWEEP, /* answered by MESSAGE_SWEPT */
    MESSAGE_HELD,
    MESSAGE_ENDED,
    MESSAGE_SWEPT,
} Message;

enum {
    JOB_BYTES = 8 << 20 /* more than the kernel lets a program receive */
};

/* Mapped at the same address in hotgate, the supervisor and a held process. */
typedef struct {
    Job job; /* points into `job_storage` */
    int32_t pid;
    sem_t gate;
    uint64_t lead_in_ns;
    uint64_t cpu_before_exec_ns;
    uint64_t queued_before_exec_ns;
    Outcome outcome;
    char folder[PATH_MAX];  /* see supervisor_folder; empty while there is none */
    uint64_t output_length; /* of all output; `output` is a ring that holds its end */
    char output[SUPERVISOR_OUTPUT_BYTES];
    _Alignas(char *) char job_storage[JOB_BYTES];
} Exchange;

/* Most jobs go round a small part of the ring, so that the rest never takes memory. */
static inline size_t exchange_ring_bytes(const Exchange *exchange)
{
    return exchange->job.keeps_output ? sizeof exchange->output : (size_t)1 << 20;
}

void message_send(int socket, Message message);

/* 0 when the other side is gone. */
int message_receive(int socket);

void exchange_remove_folder(Exchange *exchange);

G_NORETURN void supervisor_process_main(Exchange *exchange, int socket);
