/* The loader reads the keys of the display adapters and their components, and a key of its own.
 * It may also look for Microsoft's app package that puts OpenCL on top of Direct3D. */
#include "probes/opencl/icd.h"

#include "base/os/escape.h"
#include "base/os/file.h"
#include "base/os/library.h"
#include "probes/host/windows/adapters.h"
#include "probes/host/windows/registry.h"

#include <stdlib.h>

#define VENDORS_KEY "SOFTWARE\\Khronos\\OpenCL\\Vendors"
#define VENDORS_KEY_IN_FULL "HKLM\\" VENDORS_KEY
#define COMPATIBILITY_PACK "Microsoft's OpenCL Compatibility Pack"

const char *icd_folder(const struct environment *environment)
{
    (void)environment;
    return "the registry";
}

const char *icd_way_to_get_a_driver(const struct environment *environment)
{
    (void)environment;
    return "Install your GPU's driver from its maker, or Intel's OpenCL runtime for CPUs.";
}

/* Khronos' loader does that above the medium integrity level. */
const char *icd_why_variables_are_ignored(void)
{
    struct {
        TOKEN_MANDATORY_LABEL label;
        char sid[SECURITY_MAX_SID_SIZE];
    } token;
    if (!GetTokenInformation(GetCurrentProcessToken(), TokenIntegrityLevel, &token, sizeof token,
                             &(DWORD){0}) ||
        *GetSidSubAuthority(token.label.Label.Sid, 0) <= SECURITY_MANDATORY_MEDIUM_RID)
        return NULL;
    return "the OpenCL loader ignores its variables for an administrator; use a normal prompt";
}

static void add(icd_list *icds, struct icd icd, struct error *error)
{
    LIST_EACH (known, icds)
        if (text_equal_any_case(known->library, icd.library) ||
            file_is_same(known->library, icd.library))
            return;
    icd.name = path_name(icd.library);
    struct icd *added = LIST_ADD(icds, error);
    if (added)
        *added = icd;
}

static void add_adapters(icd_list *icds, struct error *error)
{
    adapter_list adapters = {0};
    adapters_find_displays(&adapters, error);
    adapters_find_components(&adapters, error);
    LIST_EACH (adapter, &adapters)
        if (!text_is_empty(adapter->opencl_library) && !adapter->problem)
            add(icds,
                (struct icd){.source =
                                 text_format("the driver of %s", text_or(adapter->name, "a GPU")),
                             .library = adapter->opencl_library,
                             .is_registered = true},
                error);
    free(adapters.items);
}

/* Each value is named after a library, and is 0 unless that has been turned off. */
static void add_vendors(icd_list *icds, struct error *error)
{
    HKEY key = NULL;
    wchar_t name[WIDE_ROOM];
    if (RegOpenKeyExW(HKEY_LOCAL_MACHINE, L"" VENDORS_KEY, 0, KEY_READ, &key) != ERROR_SUCCESS)
        return;
    for (DWORD i = 0;
         RegEnumValueW(key, i, name, &(DWORD){WIDE_ROOM}, NULL, NULL, NULL, NULL) == ERROR_SUCCESS;
         i++) {
        const char *library = text_of_wide(name);
        if (*library && registry_number(key, "", library) == 0)
            add(icds,
                (struct icd){
                    .source = VENDORS_KEY_IN_FULL, .library = library, .is_registered = true},
                error);
    }
    RegCloseKey(key);
}

/* NULL if it is not installed. mingw's headers lack these two functions, and so does Wine. */
static const char *find_app_package(const wchar_t *family)
{
    struct packages {
        LONG(*list)
        (const wchar_t *family, UINT32 *count, wchar_t **names, UINT32 *room, wchar_t *text);
        LONG (*locate)(const wchar_t *name, UINT32 *room, wchar_t *folder);
    } packages;
    static const struct symbol symbols[] = {
        {.name = "GetPackagesByPackageFamily", .offset = offsetof(struct packages, list)},
        {.name = "GetPackagePathByFullName", .offset = offsetof(struct packages, locate)}};
    wchar_t *names[16];
    wchar_t text[WIDE_ROOM];
    wchar_t folder[WIDE_ROOM];
    UINT32 count = COUNT_OF(names);
    bool is_found =
        library_open("kernel32.dll", symbols, COUNT_OF(symbols), &packages, &(struct error){0}) &&
        packages.list(family, &count, names, &(UINT32){WIDE_ROOM}, text) == ERROR_SUCCESS &&
        count > 0 && packages.locate(names[0], &(UINT32){WIDE_ROOM}, folder) == ERROR_SUCCESS;
    return is_found ? text_of_wide(folder) : NULL;
}

static void add_compatibility_pack(icd_list *icds, struct error *error)
{
    const char *folder = find_app_package(L"Microsoft.D3DMappingLayers_8wekyb3d8bbwe");
    if (folder)
        add(icds,
            (struct icd){.source = COMPATIBILITY_PACK,
                         .library = text_format("%s\\x64\\OpenCLOn12.dll", folder),
                         .is_registered = true,
                         .is_optional = true},
            error);
}

void icd_find(const struct environment *environment, icd_list *icds, struct error *error)
{
    add_adapters(icds, error);
    add_vendors(icds, error);
    add_compatibility_pack(icds, error);
    for (const char *rest = environment_get(environment, "OCL_ICD_FILENAMES"); rest;) {
        const char *library = text_split(&rest, ';');
        if (*library)
            add(icds, (struct icd){.source = "OCL_ICD_FILENAMES", .library = library}, error);
    }
}

const struct icd_advice icd_advice = {
    .no_loader = "Install your GPU's driver from its maker. OpenCL.dll comes with it.",
    .no_device = "Check in Device Manager that its GPU is present and enabled.",
};

static const char *way_to_set(const char *library, int value)
{
    return text_format("reg add " VENDORS_KEY_IN_FULL " /v %s /t REG_DWORD /d %d /f",
                       text_for_shell(library), value);
}

const char *icd_way_to_mend(const struct icd *icd)
{
    if (text_equal(icd->source, VENDORS_KEY_IN_FULL))
        return text_format("A driver that was removed often leaves this behind. Install it again, "
                           "or turn it off as an administrator:\n%s",
                           way_to_set(icd->library, 1));
    if (text_equal(icd->source, COMPATIBILITY_PACK))
        return "Repair or uninstall it in Settings, under Apps.";
    return icd->is_registered ? "Install that GPU's driver again."
                              : "Install what is missing, or take it out of OCL_ICD_FILENAMES.";
}

const char *icd_way_to_part(const struct icd *icd)
{
    (void)icd;
    return "OpenCL.dll may be too old to find it. Install your GPU's driver again, which brings a "
           "new one, and remove any OpenCL.dll beside your program.";
}

const char *icd_way_to_register(const struct icd *icd, const char *folder)
{
    (void)folder;
    return text_format("As an administrator:\n%s", way_to_set(icd->library, 0));
}
