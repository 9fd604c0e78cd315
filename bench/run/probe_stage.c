#include "bench/run/suite.h"
#include "probes/host/host.h"
#include "reports/analysis/findings.h"
#include "reports/result/text.h"

#include <string.h>

static void adopt_devices(struct result *result, struct result *reply, struct error *error)
{
    result->platforms = reply->platforms;
    result->devices = reply->devices;
    memset(&reply->platforms, 0, sizeof reply->platforms);
    memset(&reply->devices, 0, sizeof reply->devices);
    LIST_EACH (fact, &reply->environment)
        fact_add_text(&result->environment, fact->key, fact->text, error);
}

static void note_absences(struct result *result, const struct status *listing, struct error *error)
{
    if (listing->outcome == OUTCOME_SKIPPED)
        finding_add(
            &result->findings,
            (struct finding){
                "no-loader", SEVERITY_WARNING,
                text_format("There is no OpenCL loader (%s), so only the CPU can be measured.",
                            listing->reason),
                "Install one: apt install ocl-icd-libopencl1"},
            error);
    if (listing->outcome == OUTCOME_OK && result->platforms.count == 0)
        finding_add(
            &result->findings,
            (struct finding){"no-platform", SEVERITY_WARNING,
                             "The OpenCL loader finds no driver, so only the CPU can be measured.",
                             "Install your GPU's OpenCL driver, or one for the CPU: apt install "
                             "pocl-opencl-icd"},
            error);
}

bool stage_probe(struct suite *suite, struct error *error)
{
    struct result *result = &suite->result;
    struct report report = {0};
    bool ok = host_probe("", &result->environment, error) &&
              suite_run_job(suite, &(struct job){.kind = JOB_PROBE}, NULL, &report, error);
    if (ok) {
        adopt_devices(result, &report.reply, error);
        note_absences(result, &report.status, error);
        find_failure(result, "Listing the OpenCL devices", true, &report.status, error);
        find_host_limits(result, error);
    }
    result_free(&report.reply);
    return ok && error->kind == ERROR_NONE;
}
