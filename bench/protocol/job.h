/* A job is what the supervisor asks of one worker, which is a fresh process of this executable. The
 * job comes as JSON on standard input. The worker's messages go out on a descriptor of their own,
 * because drivers print what they like. */
#pragma once

#include "bench/protocol/table_options.h"
#include "probes/cuda/tally.h"
#include "probes/stacks/naming.h"
#include "reports/result/leak.h"

enum {
    MESSAGE_DESCRIPTOR = 3,
    DATA_DESCRIPTOR = 4,  /* a file in memory that the supervisor holds, for what is not JSON */
    INPUT_DESCRIPTOR = 5, /* what a job of words, of a table or of turns reads */
};

enum job_kind {
    JOB_HOST,        /* reads the facts of the host */
    JOB_LISTING,     /* lists the OpenCL devices */
    JOB_WORDS,       /* splits the input as a shell would, into data with a NUL after each word */
    JOB_TABLE,       /* reads the user's table, and leaves its numbers as data for later jobs */
    JOB_FRAME,       /* does that in the user's Python, for the formats that need it */
    JOB_IMPORTS,     /* asks that Python what it is, and what the file of any call imports */
    JOB_PLUGIN,      /* asks a plug-in for its name and its devices */
    JOB_LIBRARY,     /* asks the dynamic linker whether it finds an outside library */
    JOB_TRAIN,       /* takes one timed sample of a training */
    JOB_BFGS,        /* takes one of the minimiser */
    JOB_CALL,        /* takes one of the user's function */
    JOB_PROFILE,     /* watches a training closely */
    JOB_LOOP,        /* runs one loop of a leak check */
    JOB_VERIFY,      /* runs one section of `verify` */
    JOB_AUDIT,       /* trains launch by launch beside the kernels' C twins */
    JOB_METER,       /* reads the GPUs' counters while a command is watched */
    JOB_CONTROL,     /* times the controls */
    JOB_BURN_IN,     /* trains without pause on one device, and checks each model */
    JOB_ANSWER_FILE, /* records the values of a file that the user's command wrote */
    JOB_STACKS,      /* samples the stacks of another process and its descendants */
};

struct job_type {
    const char *name;
    bool is_timed; /* so it is run again if it was stopped and continued */
};

/* Indexed by the enum, and ending with a row that has no name. */
extern const struct job_type job_types[];

/* A sample trains again while that fits in `duration_s`, up to `most_trainings` times. */
struct sample_job {
    size_t most_trainings;
    double duration_s;
    bool times_prediction;

    /* Then a function is called only in the turns that come as input: a double each, which gives
     * its seconds, and is 0 at the end. The first turn runs its file and its first call.
     * An engine waits for one such turn, once its library is loaded. */
    bool takes_turns;
};

/* A function's first call pays for lazy imports and new threads. Beside a call this long they are
 * lost, so the user need not wait for a second. */
#define LONG_CALL_S 10.0

enum { MOST_BATCHES = 1000000 /* of calls, if only time is to limit them */ };

/* A loop ends at so many cycles, or when its process is so old. */
struct loop_limit {
    size_t cycles;
    double seconds;
};

/* A loop runs for `cycles` or `duration_s`. With neither, its limit depends on what it has seen so
 * far: nothing that grows, a slight rise, or what may be a leak. */
struct loop_job {
    enum loop_id id;
    size_t cycles;
    double duration_s;
    struct loop_limit flat, rising, suspect;
    double too_few_s;    /* its limit while it has too few cycles for any verdict */
    double clear_leak_s; /* for a large and steady leak, with its recording; 0 for no such limit */
};

enum {
    STACK_CYCLES = 16, /* Valgrind's log shows what changed over so many */
};

/* With `most_cycles`, a loop records stacks and samples no gauges. It ends sooner once they explain
 * the growth, which is given in bytes a cycle, and is 0 where there is none. */
struct recording_job {
    size_t warmup_cycles, least_cycles, most_cycles;
    double longest_s;
    double heap_growth, mapped_growth;

    /* Such a recording looks into the child processes, and not at the worker's own stacks. */
    bool is_of_children;
    double child_growth;
};

struct verify_job {
    const char *section;
    const char *only_check; /* if it is set, other known answers may be left out */
    bool quick;
};

struct burn_in_job {
    double origin; /* on `clock_seconds`: what the times in its reports count from */
    double duration_s;
    const char *expected_hash;
    double most_bytes;        /* for copies of the table; NaN if the device's memory is the limit */
    double spared_host_bytes; /* no copy is added while the host has less room */
    unsigned drivers;         /* through which the burn-in uses this one GPU */
    bool runs_on_cores;       /* natively, or through a driver for the CPU */
    bool gives_way;           /* to the threads that keep the GPUs busy */
};

/* The part of a sample whose stacks are wanted. */
enum sampled_part { PART_WORK, PART_FIRST_CALL, PART_BATCH, PART_ROW };

/* A worker whose stacks are sampled keeps this in a file, where the sampler reads it. */
struct sampling_gate {
    struct work_window window; /* from its first opening on. It must come first, for the GPU. */
    double is_open;            /* the worker is in the wanted part */
    double calls;              /* that it has finished there */
};

/* It reports a turn once it has attached itself, and replies once the processes or its input have
 * ended. Any byte of input asks for the stacks of that moment, as those of a hang. */
struct stacks_job {
    unsigned process;
    double period_s; /* between samples, at the least; 0 takes only the stacks of crashes */
    double most_cpu; /* the share of one CPU that sampling may take */
    bool looks_for_hangs, counts_queues;
    bool warms_up; /* it reads the libraries' names before it reports that turn */
    cell_list cells;
};

struct job {
    enum job_kind kind;
    enum sampled_part sampled_part; /* if it has a gate */
    double spawned_at;
    const char *trace_path; /* where to write the OpenCL calls down */
    const char *gate_path;  /* of a `struct sampling_gate`; without one, all is sampled */

    /* The case, as far as the kind needs one. */
    struct case_spec spec;
    bool on_gpu;
    bool shares_host_memory; /* so the counters of its own memory say nothing of its room */
    const char *pci_address; /* of the device, if it is a GPU and says */
    bool
        settings_have_worked; /* so a library that refuses them now is at fault, and not the user */
    size_t held_out_rows;     /* of the user's table */

    /* Each is for one kind. */
    struct sample_job sample;
    struct loop_job loop;
    struct recording_job recording;
    struct verify_job verify;
    struct burn_in_job burn_in;
    struct stacks_job stacks;
    struct table_options table;
    enum table_format table_format; /* of a frame */
    const char *lone_driver;        /* a listing also opens this library directly */
    const char *answer_path;
    bool reads_once; /* otherwise a meter goes on until it is killed */
};

extern const struct record job_record, cell_record;

/* Whether the worker must be the user's Python, and not treeprobe's own executable. */
bool job_needs_python(const struct job *job);

/* The matrix and the few vectors of a BFGS case. Both roles hold that against the free memory. */
double job_bfgs_bytes(const struct case_spec *spec);
