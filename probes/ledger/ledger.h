/* The ledger is a small shared library that only the leak check's workers load. Preloaded, it
 * counts heap blocks; as a layer of the OpenCL loader, it counts the references that a program
 * holds. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>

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
