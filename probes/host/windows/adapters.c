#include "probes/host/windows/adapters.h"

#include "probes/host/windows/registry.h"

#include <cfgmgr32.h>
#include <setupapi.h>
#include <stdlib.h>

static const GUID DISPLAYS = {
    0x4d36e968, 0xe325, 0x11ce, {0xbf, 0xc1, 0x08, 0x00, 0x2b, 0xe1, 0x03, 0x18}};
static const GUID COMPONENTS = {
    0x5c4c3332, 0x344d, 0x483c, {0x87, 0x39, 0x25, 0x9e, 0x93, 0x4c, 0xc9, 0xc8}};

/* An instance's id is like PCI\VEN_10DE&DEV_1401&SUBSYS_... */
static unsigned number_after(const wchar_t *id, const wchar_t *label)
{
    const wchar_t *found = wcsstr(id, label);
    return found ? wcstoul(found + wcslen(label), NULL, 16) : 0;
}

static bool read_number(HDEVINFO set, SP_DEVINFO_DATA *device, DWORD property, DWORD *number)
{
    return SetupDiGetDeviceRegistryPropertyW(set, device, property, NULL, (BYTE *)number,
                                             sizeof *number, NULL);
}

static const char *pci_address_of(HDEVINFO set, SP_DEVINFO_DATA *device)
{
    DWORD bus = 0;
    DWORD slot = 0;
    if (!read_number(set, device, SPDRP_BUSNUMBER, &bus) ||
        !read_number(set, device, SPDRP_ADDRESS, &slot))
        return NULL;
    return text_format("%04lx:%02lx:%02lx.%lx", bus >> 8, bus & 0xFF, slot >> 16, slot & 0xFFFF);
}

static void read_driver(HDEVINFO set, SP_DEVINFO_DATA *device, struct adapter *adapter)
{
    HKEY key = SetupDiOpenDevRegKey(set, device, DICS_FLAG_GLOBAL, 0, DIREG_DRV, KEY_READ);
    if (key == INVALID_HANDLE_VALUE)
        return;
    adapter->name = registry_text(key, "", "DriverDesc");
    adapter->driver_provider = registry_text(key, "", "ProviderName");
    adapter->driver_version = registry_text(key, "", "DriverVersion");
    adapter->driver_date = registry_text(key, "", "DriverDate");
    adapter->opencl_library = registry_text(key, "", "OpenCLDriverName");
    RegCloseKey(key);
}

static struct adapter describe(HDEVINFO set, SP_DEVINFO_DATA *device)
{
    wchar_t id[MAX_DEVICE_ID_LEN] = L"";
    SetupDiGetDeviceInstanceIdW(set, device, id, COUNT_OF(id), NULL);
    struct adapter adapter = {.pci_address = pci_address_of(set, device),
                              .vendor = number_after(id, L"VEN_"),
                              .model = number_after(id, L"DEV_")};
    ULONG status = 0;
    ULONG problem = 0;
    if (CM_Get_DevNode_Status(&status, &problem, device->DevInst, 0) == CR_SUCCESS &&
        status & DN_HAS_PROBLEM)
        adapter.problem = problem;
    read_driver(set, device, &adapter);
    return adapter;
}

static void find(const GUID *class, adapter_list *adapters, struct error *error)
{
    HDEVINFO set = SetupDiGetClassDevsW(class, NULL, NULL, DIGCF_PRESENT);
    if (set == INVALID_HANDLE_VALUE)
        return;
    SP_DEVINFO_DATA device = {.cbSize = sizeof device};
    for (DWORD i = 0; SetupDiEnumDeviceInfo(set, i, &device); i++) {
        struct adapter *added = LIST_ADD(adapters, error);
        if (added)
            *added = describe(set, &device);
    }
    SetupDiDestroyDeviceInfoList(set);
}

void adapters_find_displays(adapter_list *adapters, struct error *error)
{
    find(&DISPLAYS, adapters, error);
}

void adapters_find_components(adapter_list *adapters, struct error *error)
{
    find(&COMPONENTS, adapters, error);
}
