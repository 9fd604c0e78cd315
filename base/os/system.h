/* The names and the few facts in which the operating systems differ. The Makefile says which
 * system's file this is. base/os/linux/system.h explains each. */
#pragma once

#include SYSTEM_HEADER
