/* Makes a copy of device code in which printf goes through the relay. Nothing in this folder calls CUDA. */
#ifndef CUO_BUILTIN_IMAGE_IMAGE_H
#define CUO_BUILTIN_IMAGE_IMAGE_H

#include "builtin/image/grafting.h"

/* Returns the size of an image that is known only by its start. It trusts the image's headers, as the driver does. */
size_t cuo_image_extent(const char *start);

/* Grafts a cubin, a fatbin or PTX into `grafting->copy`. */
enum graft_result cuo_graft_image(struct grafting *grafting, struct span image);

#endif
