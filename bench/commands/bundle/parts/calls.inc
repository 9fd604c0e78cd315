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
