/* These reach each Python process of the user's work; see bench/python/treeprobe_recording.py. */
#pragma once

#define ANSWERS_VARIABLE "TREEPROBE_ANSWERS"     /* the folder to record in */
#define TRACE_VARIABLE "TREEPROBE_ANSWERS_TRACE" /* the wrappers record too */
