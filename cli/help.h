/* --help and --version. */
#ifndef CLI_HELP_H
#define CLI_HELP_H

/* Prints the usage to the command's output, and exits. */
_Noreturn void show_help(void);

/* Prints the version to the command's output, and exits. */
_Noreturn void show_version(void);

#endif
