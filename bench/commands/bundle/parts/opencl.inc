#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

cl_platform_id platform;
cl_device_id device;
cl_int status;
void *o[4096]; /* the OpenCL objects */
char *found;   /* what the last read gave */

#define CHECK() check_status(__LINE__, CANNOT_RUN)
#define CHECK_REFUSED() (FAULT_IS_AN_ERROR ? check_status(__LINE__, FAULT) : (void)0)

void check_status(int line, int code)
{
    if (status != CL_SUCCESS)
        QUIT(code, "The call above line %d returned %d.", line, status);
}

/* The first device whose name or platform has the argument in it. With no argument, one like the
 * device that had the fault, or else the first. */
void pick_device(void)
{
    cl_platform_id platforms[16];
    cl_uint count = 0;
    char picked[1024] = "";
    int best = 0;
    clGetPlatformIDs(16, platforms, &count);
    for (cl_uint i = 0; i < count && i < 16; i++) {
        cl_device_id devices[64];
        cl_uint listed = 0;
        clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_ALL, 64, devices, &listed);
        for (cl_uint at = 0; at < listed && at < 64; at++) {
            char name[1024] = "";
            clGetPlatformInfo(platforms[i], CL_PLATFORM_NAME, 500, name, NULL);
            clGetDeviceInfo(devices[at], CL_DEVICE_NAME, 500, name + strlen(strcat(name, ": ")),
                            NULL);
            int score =
                strstr(name, argument) ? 1 + !!strstr(name, PLATFORM) + !!strstr(name, DEVICE) : 0;
            if (score > best) {
                best = score;
                platform = platforms[i];
                device = devices[at];
                strcpy(picked, name);
            }
        }
    }
    if (!device)
        QUIT(CANNOT_RUN, "There is no such OpenCL device.");
    printf("On %s\n", picked);
}

cl_event *event_in(int slot)
{
    return slot ? (cl_event *)&o[slot] : NULL;
}

void *room_for(size_t bytes)
{
    static size_t room;
    if (bytes > room)
        found = realloc(found, room = bytes);
    return found;
}

/* Of `count` records from `first` on, the first whose leading int is the highest. */
const char *best_of(size_t first, size_t count, size_t size)
{
    const char *best = found + first * size;
    for (size_t i = first + 1; i < first + count; i++)
        if (*(const int *)(found + i * size) > *(const int *)best)
            best = found + i * size;
    return best;
}

void expect_bytes(const char *got, const char *expected, size_t bytes)
{
    for (size_t at = 0; at < bytes; at += 4) {
        unsigned words[2] = {0};
        memcpy(&words[0], got + at, bytes - at < 4 ? bytes - at : 4);
        memcpy(&words[1], expected + at, bytes - at < 4 ? bytes - at : 4);
        if (words[0] != words[1])
            QUIT(FAULT, "Word %zu of the output is %u, not %u.", at / 4, words[0], words[1]);
    }
}

void expect_real(size_t index, size_t size, double value, double tolerance)
{
    double got = size == sizeof(float) ? (double)((float *)found)[index] : ((double *)found)[index];
    if (!(fabs(got - value) <= tolerance))
        QUIT(FAULT, "Element %zu of the output is %a, not %a.", index, got, value);
}
