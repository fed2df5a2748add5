/* Checks the struct_size of a public struct, which may come from an older or a newer header. */
#ifndef CUO_CONFIG_STRUCT_SIZE_H
#define CUO_CONFIG_STRUCT_SIZE_H

#include <stddef.h>

#define CUO_SIZE_THROUGH(Type, member) (offsetof(Type, member) + sizeof(((Type *)0)->member))

/* `least` is the struct's size in the first release. Returns 0, or CUOUT_ERR_INVALID with an error that names `type`.
 */
int cuo_check_size(size_t given, size_t least, const char *type, const char *initialiser);

/* Copies a program's struct, or zeros for NULL. Fails as cuo_check_size does, or if it sets a field past `size`. */
int cuo_copy_sized(void *to, size_t size, const void *from, size_t least, const char *type, const char *initialiser);

#endif
