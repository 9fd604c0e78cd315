#include "bench/supervisor/leak/stacks.h"

#include <criterion/criterion.h>
#include <stdlib.h>
#include <string.h>

Test(stacks, records_of_old_and_new_valgrinds_are_read)
{
    char log[] =
        "==1== 6,400 (+3,200) bytes in 32 (+16) blocks are still reachable in loss record 1 of 2\n"
        "==1==    at 0x48: malloc (a.c:1)\n==1==    by 0x10: older (b.c:2)\n==1== \n"
        "==1== 1,024 (+1,024) bytes in 16 (+16) blocks are still reachable in new loss record 2 of "
        "2\n"
        "==1==    at 0x48: malloc (a.c:1)\n==1==    by 0x20: newer (b.c:9)\n==1== \n";
    struct leak leak = {0};
    stacks_read(log, &leak, &(struct error){0});
    cr_expect(leak.stacks.count == 2 && leak.stacks.items[0].bytes_per_cycle == 200 &&
              leak.stacks.items[1].bytes_per_cycle == 64 &&
              strcmp(leak.stacks.items[1].frames, "malloc (a.c:1)\nnewer (b.c:9)") == 0);
    free(leak.stacks.items);
}
