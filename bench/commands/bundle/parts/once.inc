static void run(char **arguments)
{
    set_up();
#ifdef HAS_CYCLE
    cycle();
#endif
}
