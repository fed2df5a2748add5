/* Replaces a function that the library calls. The program must be linked with --wrap=NAME: see CMakeLists.txt. */
#ifndef WRAP_H
#define WRAP_H

/* Calls of `name` from other files go to WRAPPER(name), and REAL(name) is the original. WRAPS declares both. */
#define WRAPPER(name) __wrap_##name
#define REAL(name) __real_##name
#define WRAPS(name) __typeof__(name) WRAPPER(name), REAL(name)

#endif
