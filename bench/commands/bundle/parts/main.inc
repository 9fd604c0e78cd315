/* git takes 125 as "skip", and gives up if a signal ends the program. So a child does the work. */
static void answer_git(void)
{
    int ending = 0;
    pid_t child = fork();
    if (child == 0)
        return;
    if (child < 0 || waitpid(child, &ending, 0) < 0)
        exit(125);
    if (WIFSIGNALED(ending))
        exit(FAULT_IS_A_SIGNAL && (WTERMSIG(ending) == SIGALRM) == FAULT_IS_A_HANG ? 1 : 125);
    exit(WEXITSTATUS(ending) <= 1 ? WEXITSTATUS(ending) : 125);
}

int main(int count, char **arguments)
{
    if (count > 1 && strcmp(arguments[1], "--git-bisect") == 0) {
        answer_git();
        arguments++;
    }
    argument = arguments[1] ? arguments[1] : "";
    setvbuf(stdout, NULL, _IOLBF, 0);
    alarm(TIMEOUT_S); /* a hang ends in SIGALRM */
    run(arguments);
    QUIT(NO_FAULT, "No fault.");
}
