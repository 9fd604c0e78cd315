#include "bench/commands/trials/caches.h"

#include "base/os/self.h"
#include "base/text.h"
#include "reports/result/case.h"

/* A cache lies where its own variable says, or else in XDG_CACHE_HOME, or else in HOME. */
static const struct cache_rule {
    const char *device_family; /* the start of the ids of the driver's devices */
    const char *engine;        /* in place of that, for a library's cache on any OpenCL device */
    const char *variable;
    const char *in_cache_home, *in_home; /* one of them is set */
} rules[] = {
    {.device_family = "pocl-", .variable = "POCL_CACHE_DIR", .in_cache_home = "pocl/kcache"},
    {.device_family = "nvidia-", .variable = "CUDA_CACHE_PATH", .in_home = ".nv/ComputeCache"},
    {.device_family = CUDA_DEVICE, .variable = "CUDA_CACHE_PATH", .in_home = ".nv/ComputeCache"},
    {.device_family = "amd-", .variable = "AMD_COMGR_CACHE_DIR", .in_cache_home = "comgr"},
    {.device_family = "intel-gpu",
     .variable = "NEO_CACHE_DIR",
     .in_cache_home = "neo_compiler_cache"},
    {.device_family = "rusticl-",
     .variable = "MESA_SHADER_CACHE_DIR",
     .in_cache_home = "mesa_shader_cache"},
    {.engine = "lightgbm", .in_home = ".boost_compute"},
};

static bool applies(const struct cache_rule *rule, const struct case_spec *backend)
{
    if (rule->device_family)
        return !backend || text_starts_with(backend->device, rule->device_family);
    return backend && text_equal(backend->engine, rule->engine) && !case_is_on_cpu(backend) &&
           !text_equal(backend->device, CUDA_DEVICE);
}

static struct kernel_cache locate(const struct cache_rule *rule,
                                  const struct environment *environment)
{
    const char *own = rule->variable ? environment_get(environment, rule->variable) : NULL;
    const char *cache_home = environment_get(environment, "XDG_CACHE_HOME");
    const char *home = text_or(environment_get(environment, "HOME"), text_or(self_user_home(), ""));
    struct kernel_cache cache = {.variable = text_or(rule->variable, "HOME")};
    if (!text_is_empty(own)) {
        cache.path = text_copy(own);
    } else if (rule->in_cache_home && !text_is_empty(cache_home)) {
        cache.path = text_format("%s/%s", cache_home, rule->in_cache_home);
    } else {
        cache.path = rule->in_home ? text_format("%s/%s", home, rule->in_home)
                                   : text_format("%s/.cache/%s", home, rule->in_cache_home);
        cache.is_under_home = true;
    }
    return cache;
}

kernel_cache_list kernel_caches_of(const struct case_spec *backend,
                                   const struct environment *environment, struct error *error)
{
    kernel_cache_list caches = {0};
    for (size_t i = 0; i < COUNT_OF(rules); i++) {
        struct kernel_cache *cache = applies(&rules[i], backend) ? LIST_ADD(&caches, error) : NULL;
        if (cache)
            *cache = locate(&rules[i], environment);
    }
    return caches;
}
