/* The identity of a machine is which processor it has, and which hypervisor it runs under. A cloud
 * gives several processors one name, so only their numbers tell them apart. */
#pragma once

#include "reports/result/fact.h"

/* For a processor that does not give its own name, as Arm's do not. NULL if it is not known. */
const char *identity_name_processor(const char *root);

/* Adds the facts cpu.id and os.hypervisor. Only sets the error on failure. */
void identity_probe(const char *root, fact_list *facts, struct error *error);
