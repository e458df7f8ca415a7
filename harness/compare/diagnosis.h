/* Tests every symbol's growth, less what moved there and what the rules allow. */
#pragma once

#include "harness/compare/moves.h"
#include "harness/compare/overlap.h"
#include "harness/compare/standing.h"

/* Of a growth, to be more than a part of something else. */
#define LEAST_OWN_PART 0.35

enum {
    MOST_WALKS = 60 /* over all stacks, in one stage, however large they are */
};

typedef struct {
    Target target;
    Growth growth; /* without what moved there, or the rules allow */
    Standing standing;
} Test;

typedef struct {
    Target named; /* what the finding is about */
    Target cover; /* all the growth that it explains */
} Cause;

typedef struct {
    Target target;
    PairId giver; /* NO_ID where the cost came from no one function */
} Move;

/* The fields are complete after diagnosis_find_causes, but `excused` and `swung` from the start. */
typedef struct {
    const Evidence *evidence;
    GArray *causes; /* Cause */
    GArray *moves;  /* Move: growth that would have been a cause, had it not moved */
    bool whole_run; /* the total grew, and the causes do not explain it */
    Standing worst; /* of all symbols */
    PairId
        suspect; /* the likeliest undecided symbol to have grown, apart from the causes; or NO_ID */
    PairId swayed;  /* the symbol that grew most within its swing, if it surely grew; or NO_ID */
    double excused; /* the growth of the total that the rules allow */
    double swung;   /* the part of itself by which the total may have grown through neighbours */
    double sensitivity; /* the growth that would be found in a typical symbol; NaN with none */

    bool *largely_moved; /* by PairId: much of its inclusive growth only moved there */
    GArray *tests;       /* Test, in the order in which they are blamed */
    uint32_t walks;      /* over all stacks, so far */
    Overlap allowed;
    Overlap swinging; /* what its callees' swings may have added to each caller */
    Overlap explained;
} Diagnosis;

/* Borrows the evidence. */
Diagnosis *diagnosis_new(const Evidence *evidence);
void diagnosis_free(Diagnosis *diagnosis);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Diagnosis, diagnosis_free)
