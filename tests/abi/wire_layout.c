/*
 * The internal structs and constants that released binaries embed. It is compiled with each release's headers.
 * The names are release 0.1's, which wire_names.h maps to the current ones.
 * New fields may go in the device control block's padding, and a unit may grow. Nothing that is listed here may move.
 */
#include "layout.h"
#include "wire_names.h"

#include <cuout.h>
#include <cuout/detail/builtin.h>
#include <cuout/detail/filter.h>
#include <cuout/wire.h>

SIZE(cuout_chunk, 16, 16);
FIELD(cuout_chunk, word, 0, 16);

SIZE(cuout_header, 64, 8);
FIELD(cuout_header, seal, 0, 4);
FIELD(cuout_header, cells, 4, 4);
FIELD(cuout_header, output, 8, 4);
FIELD(cuout_header, site, 12, 4);
FIELD(cuout_header, lanes, 16, 4);
FIELD(cuout_header, kind, 20, 4);
FIELD(cuout_header, thread, 24, 4);
FIELD(cuout_header, shape, 28, 4);
FIELD(cuout_header, time, 32, 8);
FIELD(cuout_header, launch, 40, 8);
FIELD(cuout_header, block_x, 48, 4);
FIELD(cuout_header, block_yz, 52, 4);
FIELD(cuout_header, multiprocessor, 56, 4);
FIELD(cuout_header, level, 60, 4);

SIZE(cuout_site, 128, 16);
FIELD(cuout_site, state, 0, 8);
FIELD(cuout_site, spent, 8, 8);
FIELD(cuout_site, format, 16, 8);
FIELD(cuout_site, file, 24, 8);
FIELD(cuout_site, expression, 32, 8);
FIELD(cuout_site, line, 40, 4);
FIELD(cuout_site, flags, 44, 4);
FIELD(cuout_site, types, 48, 69);

SIZE(cuout_board, 65792, 128);
FIELD(cuout_board, ROOM_END, 0, 8);
FIELD(cuout_board, waiting, 128, 8);
FIELD(cuout_board, news, 256, 65536);

SIZE(cuout_rule, 48, 16);
FIELD(cuout_rule, threads, 0, 8);
FIELD(cuout_rule, near_blocks, 8, 8);
FIELD(cuout_rule, block_x, 16, 8);
FIELD(cuout_rule, block_yz, 24, 8);
FIELD(cuout_rule, limit, 32, 8);
FIELD(cuout_rule, owner, 40, 8);

SIZE(cuout_count, 32, 8);
FIELD(cuout_count, key, 0, 8);
FIELD(cuout_count, second, 8, 8);
FIELD(cuout_count, calls, 16, 8);
FIELD(cuout_count, held, 24, 8);

SIZE(cuout_port, 1048960, 128);
FIELD(cuout_port, magic, 0, 4);
FIELD(cuout_port, tag, 4, 4);
FIELD(cuout_port, cells, 8, 4);
FIELD(cuout_port, data, 16, 8);
FIELD(cuout_port, commits, 24, 8);
FIELD(cuout_port, board, 32, 8);
FIELD(cuout_port, head, 128, 8);
FIELD(cuout_port, ROOM_END, 256, 8);
FIELD(cuout_port, sites, 264, 8);
FIELD(cuout_port, heard, 384, 131072);
FIELD(cuout_port, rules, 131456, 786432);
FIELD(cuout_port, counts, 917888, 131072);

SIZE(cuout_binding, 16, 8);
FIELD(cuout_binding, port, 0, 8);
FIELD(cuout_binding, missed, 8, 8);

SIZE(cuout_mark, 32, 16);
FIELD(cuout_mark, first, 0, 8);
FIELD(cuout_mark, count, 8, 8);
FIELD(cuout_mark, stream, 16, 8);
FIELD(cuout_mark, kernel, 24, 4);
FIELD(cuout_mark, flags, 28, 4);

SIZE(struct cuout_detail_array, 24, 8);
FIELD(struct cuout_detail_array, elements, 0, 8);
FIELD(struct cuout_detail_array, count, 8, 8);
FIELD(struct cuout_detail_array, element_bytes, 16, 4);
FIELD(struct cuout_detail_array, element_type, 20, 1);

SIZE(struct cuout_detail_halves, 16, 8);
FIELD(struct cuout_detail_halves, low, 0, 8);
FIELD(struct cuout_detail_halves, high, 8, 8);

GROWS_FROM(cuout_unit, 32, 8);
FIELD(cuout_unit, magic, 0, 4);
FIELD(cuout_unit, find_binding, 8, 8);
FIELD(cuout_unit, use_device, 16, 8);
FIELD(cuout_unit, peek_error, 24, 8);

VALUE(CUOUT_WIRE_MAGIC, 0x63756f01);
VALUE(CUOUT_CHUNK_BYTES, 16);
VALUE(CUOUT_CELL_CHUNKS, 4);
VALUE(CUOUT_CELL_BYTES, 64);
VALUE(CUOUT_HEADER_CHUNKS, 4);
VALUE(CUOUT_COMMITTED, 1);
VALUE(CUOUT_OUTPUT_SLOTS, 16384);
VALUE(CUOUT_MAX_VALUES, 67);
VALUE(CUOUT_COUNTS, 4096);
VALUE(CUOUT_COUNT_PLACES, 8);
VALUE(CUOUT_PORT_ALIGNMENT_BITS, 16);

VALUE(CUOUT_FRAME_MESSAGE, 1);
VALUE(CUOUT_FRAME_DEFINITION, 2);
VALUE(CUOUT_FRAME_REFUSAL, 3);
VALUE(CUOUT_FRAME_COUNT, 4);
VALUE(CUOUT_FRAME_RECORD, 5);
VALUE(CUOUT_FRAME_BUILTIN, 6);
VALUE(CUOUT_FRAME_MARK, 7);

VALUE(CUOUT_TYPE_END, 0);
VALUE(CUOUT_TYPE_I8, 'a');
VALUE(CUOUT_TYPE_U8, 'c');
VALUE(CUOUT_TYPE_I16, 'g');
VALUE(CUOUT_TYPE_U16, 'k');
VALUE(CUOUT_TYPE_I32, 'i');
VALUE(CUOUT_TYPE_U32, 'u');
VALUE(CUOUT_TYPE_I64, 'l');
VALUE(CUOUT_TYPE_U64, 'm');
VALUE(CUOUT_TYPE_I128, 'n');
VALUE(CUOUT_TYPE_U128, 'o');
VALUE(CUOUT_TYPE_E4M3, 'x');
VALUE(CUOUT_TYPE_E5M2, 'y');
VALUE(CUOUT_TYPE_F16, 'h');
VALUE(CUOUT_TYPE_BF16, 'b');
VALUE(CUOUT_TYPE_F32, 'f');
VALUE(CUOUT_TYPE_F64, 'd');
VALUE(CUOUT_TYPE_LONG_DOUBLE, 'e');
VALUE(CUOUT_TYPE_POINTER, 'p');
VALUE(CUOUT_TYPE_STRING, 's');

VALUE(CUOUT_DETAIL_WIDE_STRING, 'w');
VALUE(CUOUT_DETAIL_ARRAY, '[');
VALUE(CUOUT_DETAIL_UNKNOWN, '?');

VALUE(CUOUT_STRING_LENGTH, 2);
VALUE(CUOUT_STRING_UNIT, 3);
VALUE(CUOUT_STRING_START, 3);
VALUE(CUOUT_STRING_WHOLE, 0x7fffffff);

VALUE(CUOUT_SITE_LOCATED, 1);
VALUE(CUOUT_SITE_RUN_FORMAT, 2);
VALUE(CUOUT_SITE_ASSERT, 4);
VALUE(CUOUT_SITE_CHECK, 8);
VALUE(CUOUT_SITE_LINE, 16);
VALUE(CUOUT_SITE_ONCE, 32);
VALUE(CUOUT_SITE_RECORD, 64);
VALUE(CUOUT_SITE_FAILURE, 12);

VALUE(CUOUT_DEFINE_FORMAT, 0);
VALUE(CUOUT_DEFINE_FILE, 1);
VALUE(CUOUT_DEFINE_FUNCTION, 2);
VALUE(CUOUT_DEFINE_EXPRESSION, 3);
VALUE(CUOUT_DEFINE_TYPES, 4);
VALUE(CUOUT_DEFINE_NUMBERS, 5);
VALUE(CUOUT_DEFINE_CHUNKS, 6);

VALUE(CUOUT_NEWS_OPEN, 1);
VALUE(CUOUT_NEWS_LOST, 2);
VALUE(CUOUT_NEWS_ENDED, 4);

VALUE(CUOUT_THREAD_GUARDS, 0x10200400);
VALUE(CUOUT_BLOCK_GUARDS, 0x84020000);
VALUE(CUOUT_LEVEL_SHIFT, 29);

VALUE(CUOUT_BUILTIN_PASSING, 0x80000000);
VALUE(CUOUT_MARK_CHUNKS, 2);

VALUE(CUOUT_MARK_SITES, 1);
VALUE(CUOUT_MARK_DISCARD, 2);

VALUE(CUOUT_USE_RULE, 1);
VALUE(CUOUT_USE_WAIT, 2);
VALUE(CUOUT_USE_UNMARKED, 4);

VALUE(CUOUT_SETTLE_NOTHING, 0);
VALUE(CUOUT_SETTLE_TEXT, 1);
VALUE(CUOUT_SETTLE_MARKS, 2);

VALUE(CUOUT_MAY_HAVE_WAITED, 0);
VALUE(CUOUT_HAS_WAITED, 1);
VALUE(CUOUT_HAS_FAULTED, 2);

#ifdef _WIN32
SIZE(cuout_detail_stream_of, 24, 8);
FIELD(cuout_detail_stream_of, file, 0, 8);
FIELD(cuout_detail_stream_of, hold, 8, 8);
FIELD(cuout_detail_stream_of, release, 16, 8);

SIZE(cuout_detail_runtime, 56, 8);
FIELD(cuout_detail_runtime, at_exit, 0, 8);
FIELD(cuout_detail_runtime, out, 8, 24);
FIELD(cuout_detail_runtime, err, 32, 24);
#endif
