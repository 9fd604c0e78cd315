#include "probes/host/identity.h"

#include "base/text.h"
#include "probes/host/arm_names.h"
#include "probes/host/sysfile.h"

#include <string.h>

/* The lines of /proc/cpuinfo on x86, and then on Arm. The colon keeps "model name" out. */
static const struct {
    const char *line, *label;
} id_parts[] = {
    {"vendor_id", ""},         {"cpu family", "family "},           {"model\t\t:", "model "},
    {"stepping", "stepping "}, {"CPU implementer", "implementer "}, {"CPU part", "part "},
};

#define CLOCK_SOURCES "/sys/devices/system/clocksource/clocksource0/available_clocksource"

/* The first clue that holds names the hypervisor. Products come before clocks, because one
 * hypervisor may offer the clock of another. */
static const struct {
    const char *path, *words, *name;
} clues[] = {
    {"/sys/hypervisor/type", "xen", "Xen"},
    {"/sys/class/dmi/id/sys_vendor", "VMware", "VMware"},
    {"/sys/class/dmi/id/sys_vendor", "Parallels", "Parallels"},
    {"/sys/class/dmi/id/product_name", "VirtualBox", "VirtualBox"},
    {"/sys/class/dmi/id/product_name", "Apple Virtualization", "Apple"},
    {CLOCK_SOURCES, "kvm-clock", "KVM"},
    {CLOCK_SOURCES, "hyperv", "Hyper-V"},
    {"/sys/class/dmi/id/product_name", "KVM", "KVM"},
    {"/sys/class/dmi/id/sys_vendor", "QEMU", "QEMU"},
};

static const char *line_value(const char *cpuinfo, const char *line)
{
    const char *value = sysfile_find(cpuinfo, line);
    return value ? text_part(value, strcspn(value, "\n")) : NULL;
}

static const char *cpu_id(const char *cpuinfo)
{
    const char *id = NULL;
    for (size_t i = 0; i < COUNT_OF(id_parts); i++) {
        const char *value = line_value(cpuinfo, id_parts[i].line);
        if (value)
            id = text_join(id, " ", text_format("%s%s", id_parts[i].label, value));
    }
    return id;
}

/* An x86 processor says whether there is a hypervisor. On Arm only a clue can show one. */
static const char *hypervisor(const char *root, const char *cpuinfo)
{
    const char *flags = line_value(cpuinfo, "flags");
    if (flags && !text_has(flags, "hypervisor"))
        return "none";
    for (size_t i = 0; i < COUNT_OF(clues); i++) {
        char text[256];
        sysfile_read(text, sizeof text, "%s%s", root, clues[i].path);
        if (text_has(text, clues[i].words))
            return clues[i].name;
    }
    return flags ? "unnamed" : NULL;
}

static void add_if_known(fact_list *facts, const char *key, const char *text, struct error *error)
{
    if (text)
        fact_add_text(facts, key, text, error);
    else
        fact_add_unknown(facts, key, "this system does not say", error);
}

const char *identity_name_processor(const char *root)
{
    char cpuinfo[8192];
    sysfile_read(cpuinfo, sizeof cpuinfo, "%s/proc/cpuinfo", root);
    double implementer = sysfile_find_number(cpuinfo, "CPU implementer");
    double part = sysfile_find_number(cpuinfo, "CPU part");
    if (!(implementer >= 0 && implementer <= 0xFF && part >= 0 && part <= 0xFFF))
        return NULL;
    return arm_name((unsigned)implementer, (unsigned)part);
}

void identity_probe(const char *root, fact_list *facts, struct error *error)
{
    char cpuinfo[8192]; /* enough for the first processor */
    sysfile_read(cpuinfo, sizeof cpuinfo, "%s/proc/cpuinfo", root);
    add_if_known(facts, "cpu.id", cpu_id(cpuinfo), error);
    add_if_known(facts, "os.hypervisor", hypervisor(root, cpuinfo), error);
}
