#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

cl_platform_id platform;
cl_device_id device;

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
