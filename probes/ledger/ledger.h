/* The ledger is a small shared library that only the leak check's workers load. Preloaded, it
 * counts heap blocks, and on request records the call stack of each block and mapping. As a layer
 * of the OpenCL loader, it counts the references that a program holds. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* If this variable names a file, each program that is built is added to it, with its options. */
#define LEDGER_SOURCES_VARIABLE "TREEPROBE_KERNEL_SOURCES"

enum ledger_object {
    LEDGER_CONTEXT,
    LEDGER_QUEUE,
    LEDGER_PROGRAM,
    LEDGER_KERNEL,
    LEDGER_BUFFER,
    LEDGER_EVENT,
    LEDGER_SAMPLER,
    LEDGER_OBJECTS
};

struct ledger {
    atomic_long blocks;
    atomic_long made[LEDGER_OBJECTS], held[LEDGER_OBJECTS];

    /* Puts the layer over a `cl_icd_dispatch`, and returns the layer's own table. That table has
     * NULL for the calls that the layer leaves alone. */
    const void *(*install_layer)(const void *dispatch);

    /* Waits for every queue that the program holds. */
    void (*finish_queues)(void);
};

extern struct ledger treeprobe_ledger;

struct ledger_frame {
    uintptr_t return_address;
    const uintptr_t *slot; /* where that lay on the thread's stack, or NULL */
};

/* It lasts as long as the process. */
struct ledger_stack {
    uint64_t hash; /* the same for the same calls, wherever on a thread's stack they lay */
    size_t depth;
    struct ledger_frame frames[]; /* innermost first */
};

/* A heap block or a mapping that is still live. */
struct ledger_block {
    uintptr_t address;
    size_t bytes;
    const struct ledger_stack *stack; /* NULL if there was no room for it */
    unsigned place;                   /* the recorder's, when the block was made */
    bool is_mapping;
    bool is_from_other_thread; /* than the one that started the recorder */
};

struct ledger_recorder {
    /* Records what is allocated from now on. It fails if there is no memory for that. */
    bool (*start)(void);

    /* Whether to pass over what this thread allocates. What it frees always counts. The stacks
     * end below the function that last called this, so that its own callers do not divide them. */
    void (*pause)(bool is_paused);

    /* Copies as many of the live blocks as there is room for, and says how many there are. */
    size_t (*copy_blocks)(struct ledger_block *blocks, size_t room);

    /* The program may keep any number here, such as one for the Python line that is running. */
    atomic_uint place;
};

extern struct ledger_recorder treeprobe_recorder;
