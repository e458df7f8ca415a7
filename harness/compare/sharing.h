/* Shares what some functions lost among those that grew, over the links between them. */
#pragma once

#include "harness/compare/flows.h"

/* Sets the flow of each link, so that as much as possible has moved. */
void sharing_settle(Flows *flows);
