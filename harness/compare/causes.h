/* Reduces the symbols that grew to one cause each. */
#pragma once

#include "harness/compare/diagnosis.h"

void diagnosis_find_causes(Diagnosis *diagnosis, bool total_grew);
