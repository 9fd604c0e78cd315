/* Student's t. Only the estimators of this folder use it, so no other code makes an interval. */
#pragma once

/* The value that t with so many degrees of freedom exceeds with probability `tail`. */
double student_critical(double tail, double freedom);
