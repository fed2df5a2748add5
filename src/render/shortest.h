/* The shortest decimal that reads back as a given floating-point value. */
#ifndef CUO_RENDER_SHORTEST_H
#define CUO_RENDER_SHORTEST_H

/*
 * Writes a finite value of `type` with no sign, as std::to_chars does, and returns the new end. A long double is taken
 * as a double. The caller has made room for 32 bytes and CUO_SLACK.
 */
char *cuo_put_shortest(char *out, char type, double value);

#endif
