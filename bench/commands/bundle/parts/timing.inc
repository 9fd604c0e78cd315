static void run(char **arguments)
{
    double fastest_s = INFINITY;
    set_up();
    for (long i = 0; i < CYCLES; i++) {
        alarm(TIMEOUT_S);
        cycle();
        fastest_s = fmin(fastest_s, timed_s);
    }
    QUIT(fastest_s > MOST_SECONDS, "A training takes %.4g s; over %.4g is the fault.", fastest_s,
         MOST_SECONDS);
}
