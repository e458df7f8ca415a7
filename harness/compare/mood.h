/* The machine's mood: what makes most functions dearer or cheaper together. */
#pragma once

#include "harness/compare/evidence.h"

/* Fills in `mood`, `common` and `swings` of evidence that is otherwise complete. */
void mood_find(Evidence *evidence);
