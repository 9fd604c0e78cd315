#include "tests/support/shell.h"

#define SMALL " --rows 100 --columns 3 --trees 2 --depth 2"

TestSuite(leak, .init = scratch_enter, .fini = scratch_leave);

Test(leak, too_few_cycles_give_no_verdict)
{
    const struct result *result = measure(3, "treeprobe leak --device cpu --cycles 5");
    cr_assert_eq(result->leaks.items[0].verdict, GROWTH_INCONCLUSIVE);
    expect_finding(result, "leak-inconclusive", SEVERITY_WARNING, "--cycles");
}

/* AddressSanitizer replaces the allocator, and holds freed memory back on purpose. */
#ifndef __SANITIZE_ADDRESS__

Test(leak, the_reference_does_not_leak)
{
    const struct result *result = measure(0, "treeprobe leak --device cpu,opencl" SMALL);
    cr_assert_eq(result->leaks.items[0].verdict, GROWTH_CLEAN);
    cr_assert(result->leaks.items[0].bytes_per_cycle == 0 &&
              result->leaks.items[0].detection_floor_bytes <= 16);
    cr_assert_leq(result->leaks.items[1].verdict, GROWTH_RETAINED);
}

Test(leak, a_long_run_keeps_a_bounded_record)
{
    const struct leak *leak =
        measure(0, "treeprobe leak --device cpu --threads 1 --cycles 2500" SMALL)->leaks.items;
    cr_assert(leak->cycles == 2500 && leak->cycles_per_sample == 4 &&
              leak->resources.items[0].samples.count == 625);
}

Test(leak, a_small_heap_leak_is_found_with_its_size)
{
    const struct result *result =
        measure(1, "faulty leak-heap=200 treeprobe leak --device opencl --cycles 256" SMALL);
    cr_assert_float_eq(result->leaks.items[0].bytes_per_cycle, 200, 20);
    expect_finding(result, "leak", SEVERITY_FAULT, "heap by");
}

Test(leak, descriptors_count_while_the_heap_is_flat)
{
    const struct result *result =
        measure(1, "faulty leak-descriptor treeprobe leak --device opencl --cycles 64" SMALL);
    expect_finding(result, "leak", SEVERITY_FAULT, "descriptors by 1 a cycle");
}

Test(leak, under_valgrind_it_asks_memcheck)
{
    static const char *const commands[] = {"treeprobe leak --valgrind",
                                           "valgrind -q treeprobe leak",
                                           "valgrind -q --trace-children=yes treeprobe leak"};
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        const struct leak *leak =
            measure(0, "OCL_ICD_VENDORS=$PWD/ %s --device cpu --threads 1 --cycles 32" SMALL,
                    commands[i])
                ->leaks.items;
        cr_assert_str_eq(leak->resources.items[0].name, "valgrind");
        cr_assert(leak->resources.items[0].samples.items[0] > 0 && leak->verdict == GROWTH_CLEAN);
    }
}

#endif
