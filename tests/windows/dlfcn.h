/* Enough of Linux's names for tests/fakes/stub_icd.c to be a driver on Windows too. */
#pragma once

#include <string.h>
#include <windows.h>

enum { RTLD_LAZY, RTLD_NOLOAD };

typedef struct {
    char dli_fname[4096];
} Dl_info;

static inline int dladdr(const void *address, Dl_info *info)
{
    HMODULE module = NULL;
    GetModuleHandleExA(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS, address, &module);
    return GetModuleFileNameA(module, info->dli_fname, sizeof info->dli_fname) > 0;
}

#define dlopen(name, flags) GetModuleHandleA(name)
#define basename(path) strrchr(path, '\\')
#define pause() Sleep(INFINITE)
#define getpgrp() 0
