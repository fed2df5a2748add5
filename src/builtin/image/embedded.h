/* The fatbins that are built from device/ and linked into the library. */
#ifndef CUO_BUILTIN_IMAGE_EMBEDDED_H
#define CUO_BUILTIN_IMAGE_EMBEDDED_H

extern const unsigned long long cuo_relay_image[], cuo_hook_image[], cuo_self_test_image[];

#endif
