/* How the command after "--" is run in a step of `bisect`. */
#pragma once

#include "bench/commands/bisect/other_answer.h"
#include "bench/commands/suite/suite.h"
#include "bench/environment/pip.h"
#include "bench/search/step.h"

struct steps {
    struct suite *suite; /* its request has a variant for each step */
    step_list all;
    text_list releases; /* for each step, the folder that pip has filled, or NULL */
    struct pip pip;
    struct other_answer other_answer;
    size_t runs, refusals; /* a refusal is a run that ended as bad usage */
};

struct step_runner steps_runner(struct steps *steps);
