/* Assertions of layouts and constants. Sizes and offsets are in bytes, and are the same on Linux and Windows. */
#ifndef LAYOUT_H
#define LAYOUT_H

#include <stddef.h>

/* NOLINTBEGIN(bugprone-macro-parentheses,bugprone-sizeof-expression): types, and fields that are pointers */
#define SIZE(Type, bytes, alignment) \
    _Static_assert(sizeof(Type) == (bytes) && _Alignof(Type) == (alignment), #Type " has a released size")
#define GROWS_FROM(Type, bytes, alignment) \
    _Static_assert(sizeof(Type) >= (bytes) && _Alignof(Type) == (alignment), #Type " may only grow at its end")
#define FIELD(Type, field, offset, bytes)                                                                  \
    _Static_assert(offsetof(Type, field) == (offset) && sizeof(__typeof__(((Type *)0)->field)) == (bytes), \
                   #Type "." #field " has a released place")
#define VALUE(name, value) _Static_assert((name) == (value), #name " has a released value")
/* NOLINTEND(bugprone-macro-parentheses,bugprone-sizeof-expression) */

#endif
