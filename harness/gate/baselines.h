/* Finds the baseline that a workload is held to, and the sampling that goes with it. */
#pragma once

#include "harness/gate/gate.h"

/* The baselines of a workload that measured the work it does now. */
typedef struct {
    GPtrArray *usable; /* Measurement * */
    bool outdated;     /* there are others */
} Baselines;

void baselines_clear(Baselines *baselines);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Baselines, baselines_clear)

/* That machine's baseline if it has one, else all the others. */
bool baselines_load(const Gate *gate, const Workload *workload, const char *machine,
                    Baselines *baselines, GError **error);

/* The index of one that this machine can measure alike, whose settings then replace `sampling`;
 * or else their number. What the command line or the workload asks for is kept. */
guint baselines_adopt(const Gate *gate, const Workload *workload, const Baselines *baselines,
                      Sampling *sampling);

/* The index of the other machine's baseline that compares best. `sampling` takes on its event
 * where this machine has it. */
guint baselines_closest(const Gate *gate, const Workload *workload, const Baselines *baselines,
                        Sampling *sampling);
