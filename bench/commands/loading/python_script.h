/* Two of our Python modules run as plain scripts, with no worker's library in the process. So they
 * see what the user's own program would. Each leaves a note: a file of JSON beside the modules. */
#pragma once

#include "base/os/command.h"
#include "bench/target/site.h"
#include "reports/result/record.h"

/* An interpreter, and the variables that it gets. */
struct python_setup {
    struct site *site;
    const char *python;
    const struct environment *variables;
};

struct python_setup python_setup_of(struct site *site);

struct script_ending {
    struct process_status status;
    bool timed_out;
    const char *last_words; /* or why it could not be started; may be NULL */
};

struct running_script {
    struct site *site; /* NULL if the modules could not be written */
    struct running_command command;
    struct error refusal; /* of its start */
};

/* Starts treeprobe_NAME.py. It only sets the error if the modules cannot be written. */
struct running_script python_script_start(const struct python_setup *setup, const char *name,
                                          const char *argument, const char *input,
                                          struct error *error);

/* Waits for the script, and reads the note of that name into an initialised value, if the script
 * wrote it. It only sets the error if we are asked to stop. */
struct script_ending python_script_finish(struct running_script script, const char *note_name,
                                          const struct record *record, void *note,
                                          struct error *error);

/* Gives the text of a file of notes, and removes the file. */
const char *python_note_take(const char *path, struct error *error);

/* Fills an initialised value from one note. */
bool python_note_read(const char *text, const struct record *record, void *note);
