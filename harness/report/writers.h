/* The formats, one file each. Every writer appends to `out`. */
#pragma once

#include "harness/report/result.h"
#include "harness/text/figure.h"
#include "harness/text/line.h"
#include "harness/text/style.h"

typedef void ReportWriter(GString *out, const Result *result, const TextStyle *style);

ReportWriter text_write;
ReportWriter json_write;
ReportWriter markdown_write;
ReportWriter junit_write;
ReportWriter html_write;

/* The parts of the text report that other formats quote. */
void text_write_workload(GString *out, const WorkloadResult *workload, const TextStyle *style);
void text_write_finding(GString *out, const Comparison *comparison, const Finding *finding,
                        const TextStyle *style);
