/* An Arm processor gives two numbers in place of a name: who made it, and which part it is. */
#pragma once

/* Such as "Arm Neoverse-N1". A part that is not listed is named by its number. */
const char *arm_name(unsigned implementer, unsigned part);
