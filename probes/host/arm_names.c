#include "probes/host/arm_names.h"

#include "base/text.h"

static const struct {
    unsigned implementer;
    const char *name;
} makers[] = {
    {0x41, "Arm"},       {0x42, "Broadcom"}, {0x43, "Cavium"},   {0x46, "Fujitsu"},
    {0x48, "HiSilicon"}, {0x4E, "NVIDIA"},   {0x51, "Qualcomm"}, {0x61, "Apple"},
    {0x6D, "Microsoft"}, {0xC0, "Ampere"},
};

static const struct {
    unsigned implementer, part;
    const char *name;
} parts[] = {
    {0x41, 0xD03, "Cortex-A53"},   {0x41, 0xD05, "Cortex-A55"},  {0x41, 0xD07, "Cortex-A57"},
    {0x41, 0xD08, "Cortex-A72"},   {0x41, 0xD09, "Cortex-A73"},  {0x41, 0xD0B, "Cortex-A76"},
    {0x41, 0xD0C, "Neoverse-N1"},  {0x41, 0xD40, "Neoverse-V1"}, {0x41, 0xD41, "Cortex-A78"},
    {0x41, 0xD42, "Cortex-A78AE"}, {0x41, 0xD49, "Neoverse-N2"}, {0x41, 0xD4F, "Neoverse-V2"},
    {0x41, 0xD84, "Neoverse-V3"},  {0x41, 0xD8E, "Neoverse-N3"}, {0x46, 0x001, "A64FX"},
    {0x48, 0xD01, "Kunpeng-920"},  {0x6D, 0xD49, "Cobalt 100"},  {0xC0, 0xAC3, "AmpereOne"},
};

const char *arm_name(unsigned implementer, unsigned part)
{
    const char *maker = text_format("implementer %#x", implementer);
    for (size_t i = 0; i < COUNT_OF(makers); i++)
        if (makers[i].implementer == implementer)
            maker = makers[i].name;
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        if (parts[i].implementer == implementer && parts[i].part == part)
            return text_format("%s %s", maker, parts[i].name);
    return text_format("%s part %#x", maker, part);
}
