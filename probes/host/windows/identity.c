#include "probes/host/identity.h"

#include "base/text.h"

#include <cpuid.h>
#include <string.h>

struct leaf {
    unsigned a, b, c, d;
};

static struct leaf ask_processor(unsigned number)
{
    struct leaf leaf;
    __cpuid(number, leaf.a, leaf.b, leaf.c, leaf.d);
    return leaf;
}

static const char *letters_of(unsigned first, unsigned second, unsigned third)
{
    char letters[13] = "";
    memcpy(letters, (unsigned[]){first, second, third}, sizeof letters - 1);
    return text_copy(letters);
}

/* In Linux's words, so that one machine has one id under both systems. */
static const char *cpu_id(void)
{
    struct leaf vendor = ask_processor(0);
    unsigned signature = ask_processor(1).a;
    unsigned family = signature >> 8 & 0xF;
    unsigned model = signature >> 4 & 0xF;
    if (family == 0xF)
        family += signature >> 20 & 0xFF;
    if (family >= 6)
        model += (signature >> 16 & 0xF) << 4;
    return text_format("%s family %u model %u stepping %u",
                       letters_of(vendor.b, vendor.d, vendor.c), family, model, signature & 0xF);
}

/* Windows itself often runs under Hyper-V, for its memory integrity or for WSL. */
static const char *hypervisor(void)
{
    static const struct {
        const char *start, *name;
    } names[] = {
        {"Microsoft Hv", "Hyper-V"}, {"KVM", "KVM"},  {"VMware", "VMware"},     {"Xen", "Xen"},
        {"VBox", "VirtualBox"},      {"TCG", "QEMU"}, {" lrpepyh", "Parallels"}};
    if (!(ask_processor(1).c >> 31))
        return "none";
    struct leaf maker = ask_processor(0x40000000);
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (text_starts_with(letters_of(maker.b, maker.c, maker.d), names[i].start))
            return names[i].name;
    return "unnamed";
}

/* An x86 processor gives its own. */
const char *identity_name_processor(const char *root)
{
    (void)root;
    return NULL;
}

void identity_probe(const char *root, fact_list *facts, struct error *error)
{
    (void)root;
    fact_add_text(facts, "cpu.id", cpu_id(), error);
    fact_add_text(facts, "os.hypervisor", hypervisor(), error);
}
