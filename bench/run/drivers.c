#include "bench/run/drivers.h"

#include "base/escape.h"
#include "base/text.h"
#include "bench/run/scratch.h"
#include "probes/host/gpus.h"
#include "probes/opencl/icd.h"
#include "reports/analysis/findings.h"

#include <stdlib.h>
#include <string.h>

struct inquiry {
    struct suite *suite;
    struct report together; /* with the user's own settings */
    text_list sound;        /* libraries that work alone */
    bool named_a_culprit;
};

static void warn(struct inquiry *inquiry, const char *id, const char *message, const char *advice,
                 struct error *error)
{
    finding_add(&inquiry->suite->result.findings,
                (struct finding){id, SEVERITY_WARNING, message, advice}, error);
}

static bool died(const struct report *report)
{
    return report->status.outcome > OUTCOME_SKIPPED;
}

/* Through the loader, with just these registered. A lone library is also opened directly. */
static bool list_with(struct suite *suite, const char *const *libraries, size_t count,
                      struct report *report, struct error *error)
{
    *report = (struct report){0};
    const char *folder = scratch_make(own_environment(), error);
    const char *const environment[] = {text_format("OCL_ICD_VENDORS=%s/", text_or(folder, "")),
                                       "OCL_ICD_FILENAMES", NULL};
    struct job job = {.kind = JOB_PROBE, .subject = count == 1 ? libraries[0] : NULL};
    bool ok = folder && icd_write_folder(folder, libraries, count, error) &&
              suite_run_job(suite, &job, &(struct supervision){.environment = environment}, report,
                            error);
    scratch_remove(folder);
    return ok;
}

static bool lists_same_driver(const struct result *listing, const struct platform *platform)
{
    LIST_EACH (other, &listing->platforms)
        if (text_equal(other->name, platform->name) &&
            text_equal(fact_text(&other->facts, "version"), fact_text(&platform->facts, "version")))
            return true;
    return false;
}

static const char *way_to_disable(const struct icd *icd)
{
    return text_starts_with(icd->source, "OCL_ICD_")
               ? text_format("take it out of %s", icd->source)
               : text_format("sudo mv %s %s.off", text_for_shell(icd->source),
                             text_for_shell(icd->source));
}

static void report_broken(struct inquiry *inquiry, const struct icd *icd, const char *why,
                          struct error *error)
{
    size_t length = strlen(icd->library);
    bool has_stray_ending = length > 0 && strchr(" \t\r", icd->library[length - 1]);
    const char *advice =
        text_format("Install what is missing, or turn the driver off: %s", way_to_disable(icd));
    if (has_stray_ending)
        advice =
            text_format("Its line ends in a blank or a carriage return: sudo sed -i 's/\\s*$//' %s",
                        text_for_shell(icd->source));
    warn(inquiry, "icd-broken",
         text_format("%s names \"%s\", which does not load: %s.", icd->source, icd->library, why),
         advice, error);
}

/* It works alone, and is missing from the listing with the user's settings. */
static void report_absent(struct inquiry *inquiry, const struct icd *icd,
                          const struct result *alone, struct error *error)
{
    const char *loader =
        text_or(fact_text(&inquiry->together.reply.environment, "opencl.loader"), "in use");
    const char *what =
        alone->devices.count ? alone->devices.items[0].name : alone->platforms.items[0].name;
    const char *file =
        text_format("%s/%.*s.icd", icd_folder(), (int)strcspn(basename(icd->library), "."),
                    basename(icd->library));
    if (icd->is_registered)
        warn(inquiry, "icd-clash",
             text_format(
                 "%s, of %s, is listed alone but not with your settings and the other drivers.",
                 what, icd->source),
             text_format("Run with it alone: OCL_ICD_VENDORS=%s", text_for_shell(icd->source)),
             error);
    else if (alone->devices.count)
        warn(inquiry, "icd-unregistered",
             text_format("%s works and lists %s, but no file in %s names it, so the loader %s "
                         "leaves it out%s.",
                         icd->library, what, icd_folder(), loader,
                         icd->source ? ": this loader ignores OCL_ICD_FILENAMES" : ""),
             text_format("sudo mkdir -p %s && echo %s | sudo tee %s", text_for_shell(icd_folder()),
                         text_for_shell(icd->library), text_for_shell(file)),
             error);
}

static void judge_alone(struct inquiry *inquiry, const struct icd *icd, const struct report *alone,
                        struct error *error)
{
    struct result *result = &inquiry->suite->result;
    const fact_list *facts = &alone->reply.environment;
    const char *failure = fact_text(facts, "driver.failure");
    gpus_check_nvidia_versions("", text_or(fact_text(facts, "driver.path"), ""), result, error);
    if (died(alone)) {
        if (icd->source)
            find_failure(result, text_format("The driver %s, of %s,", icd->library, icd->source),
                         true, &alone->status, error);
        inquiry->named_a_culprit |= icd->source != NULL;
    } else if (failure && icd->source) {
        report_broken(inquiry, icd, failure, error);
    } else if (alone->reply.platforms.count == 0 && icd->source) {
        warn(inquiry, "no-device",
             text_format("%s, of %s, loads but offers no platform.", icd->library, icd->source),
             "A GPU's driver does that when its GPU or kernel module is missing.", error);
    } else if (alone->reply.platforms.count > 0) {
        if (!died(&inquiry->together) &&
            !lists_same_driver(&inquiry->together.reply, alone->reply.platforms.items))
            report_absent(inquiry, icd, &alone->reply, error);
        const char **sound = icd->source ? LIST_ADD(&inquiry->sound, error) : NULL;
        if (sound)
            *sound = icd->library;
    }
}

static bool try_each_alone(struct inquiry *inquiry, struct error *error)
{
    icd_list icds = {0};
    icd_find(&icds, error);
    LIST_EACH (icd, &icds) {
        struct report alone = {0};
        if (icd->source)
            fact_add_text(&inquiry->suite->result.environment,
                          text_format("opencl.icd.%s",
                                      basename(icd->is_registered ? icd->source : icd->library)),
                          icd->library, error);
        if (!*icd->library)
            report_broken(inquiry, icd, "the file is empty or cannot be read", error);
        else if (error->kind == ERROR_NONE &&
                 list_with(inquiry->suite, &icd->library, 1, &alone, error))
            judge_alone(inquiry, icd, &alone, error);
        result_free(&alone.reply);
    }
    free(icds.items);
    return error->kind == ERROR_NONE;
}

/* Adds the sound drivers one by one, and drops each that brings the others down. */
static bool drop_clashing(struct inquiry *inquiry, struct error *error)
{
    text_list *sound = &inquiry->sound;
    size_t kept = MIN_OF(sound->count, 1);
    const char *others = kept ? sound->items[0] : NULL;
    for (size_t i = 1; i < sound->count && error->kind == ERROR_NONE; i++) {
        struct report report;
        const char *library = sound->items[kept] = sound->items[i];
        if (list_with(inquiry->suite, sound->items, kept + 1, &report, error) && died(&report)) {
            find_failure(
                &inquiry->suite->result,
                text_format("The driver %s works alone, but beside %s it", library, others), true,
                &report.status, error);
            inquiry->named_a_culprit = true;
        } else {
            others = text_join(others, " and ", library);
            kept++;
        }
        result_free(&report.reply);
    }
    sound->count = kept;
    return error->kind == ERROR_NONE;
}

static bool carry_on_with_sound_drivers(struct inquiry *inquiry, struct error *error)
{
    struct suite *suite = inquiry->suite;
    if (!drop_clashing(inquiry, error))
        return false;
    if (!inquiry->named_a_culprit)
        find_failure(&suite->result, "Listing the OpenCL devices", true, &inquiry->together.status,
                     error);
    /* A driver that dies only at exit has listed its devices, and cases on it will show the same.
     */
    if (inquiry->together.reply.platforms.count > 0 && inquiry->sound.count == 0)
        return true;
    suite->driver_folder = scratch_make(own_environment(), error);
    result_free(&inquiry->together.reply);
    return suite->driver_folder &&
           icd_write_folder(suite->driver_folder, inquiry->sound.items, inquiry->sound.count,
                            error) &&
           suite_run_job(suite, &(struct job){.kind = JOB_PROBE}, NULL, &inquiry->together, error);
}

static void adopt_listing(struct result *result, struct result *listing, struct error *error)
{
    result->platforms = listing->platforms;
    result->devices = listing->devices;
    memset(&listing->platforms, 0, sizeof listing->platforms);
    memset(&listing->devices, 0, sizeof listing->devices);
    LIST_EACH (fact, &listing->environment)
        fact_add_text(&result->environment, fact->key, fact->text, error);
}

static void report_emptiness(struct inquiry *inquiry, struct error *error)
{
    const struct result *result = &inquiry->suite->result;
    if (inquiry->together.status.outcome == OUTCOME_SKIPPED)
        warn(inquiry, "no-loader",
             text_format("There is no OpenCL loader (%s), so only the CPU can be measured.",
                         inquiry->together.status.reason),
             "sudo apt install ocl-icd-libopencl1", error);
    else if (result->platforms.count == 0 && result->findings.count == 0)
        warn(inquiry, "no-platform",
             text_format("No OpenCL driver is registered in %s, so only the CPU can be measured.",
                         icd_folder()),
             "Install your GPU's OpenCL driver, or one for the CPU: sudo apt install "
             "pocl-opencl-icd",
             error);
    LIST_EACH (platform, &result->platforms) {
        bool has_device = false;
        LIST_EACH (device, &result->devices)
            has_device |= text_equal(device->platform, platform->name);
        if (!has_device)
            warn(inquiry, "no-device",
                 text_format("The platform %s is there, but has no device.", platform->name),
                 text_equal(platform->name, "rusticl")
                     ? "Rusticl shows only what it is told to: export "
                       "RUSTICL_ENABLE=radeonsi,iris,llvmpipe"
                     : "Check that its GPU is present, and that you may open its node in /dev.",
                 error);
    }
}

bool drivers_probe(struct suite *suite, struct error *error)
{
    struct inquiry inquiry = {.suite = suite};
    bool ok =
        suite_run_job(suite, &(struct job){.kind = JOB_PROBE}, NULL, &inquiry.together, error) &&
        (inquiry.together.status.outcome == OUTCOME_SKIPPED || try_each_alone(&inquiry, error)) &&
        (!died(&inquiry.together) || carry_on_with_sound_drivers(&inquiry, error));
    if (ok) {
        adopt_listing(&suite->result, &inquiry.together.reply, error);
        report_emptiness(&inquiry, error);
    }
    result_free(&inquiry.together.reply);
    free(inquiry.sound.items);
    return ok && error->kind == ERROR_NONE;
}
