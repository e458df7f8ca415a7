/* The commands. Each returns its exit status, or sets `error`, which means status 2. `runner` is
 * NULL for those that start no workload. */
#pragma once

#include "harness/cli/options.h"
#include "harness/runner/runner.h"

typedef Verdict Command(const Options *options, Runner *runner, GError **error);

Command command_add;
Command command_update;
Command command_check;
Command command_ab;
Command command_record;
Command command_show;
Command command_diff;
Command command_bisect;
Command command_log;
Command command_report;
Command command_doctor;
