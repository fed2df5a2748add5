/* The public structs and constants that released binaries embed. It is compiled with each release's headers. */
#include "layout.h"

#include <cuout/builtin.h>

SIZE(cuout_handle, 8, 8);
FIELD(cuout_handle, bits, 0, 8);

SIZE(cuout_range, 8, 4);
FIELD(cuout_range, first, 0, 4);
FIELD(cuout_range, count, 4, 4);

GROWS_FROM(cuout_config, 40, 8);
FIELD(cuout_config, struct_size, 0, 8);
FIELD(cuout_config, ring_bytes, 8, 8);
FIELD(cuout_config, workers, 16, 4);
FIELD(cuout_config, watchdog_wait_ms, 20, 4);
FIELD(cuout_config, on_error, 24, 8);
FIELD(cuout_config, on_error_user, 32, 8);

GROWS_FROM(cuout_options, 136, 8);
FIELD(cuout_options, struct_size, 0, 8);
FIELD(cuout_options, overflow, 8, 4);
FIELD(cuout_options, timeout_ms, 12, 4);
FIELD(cuout_options, backlog_bytes, 16, 8);
FIELD(cuout_options, memory_bytes, 24, 8);
FIELD(cuout_options, level, 32, 4);
FIELD(cuout_options, block, 36, 24);
FIELD(cuout_options, thread, 60, 24);
FIELD(cuout_options, limit, 84, 4);
FIELD(cuout_options, limit_per_second, 88, 4);
FIELD(cuout_options, format, 92, 4);
FIELD(cuout_options, prefix, 96, 8);
FIELD(cuout_options, color, 104, 4);
FIELD(cuout_options, append, 108, 4);
FIELD(cuout_options, whole_lines, 112, 4);
FIELD(cuout_options, sorted, 116, 4);
FIELD(cuout_options, sort_bytes, 120, 8);
FIELD(cuout_options, record_bytes, 128, 8);

GROWS_FROM(cuout_stats, 104, 8);
FIELD(cuout_stats, struct_size, 0, 8);
FIELD(cuout_stats, accepted, 8, 8);
FIELD(cuout_stats, delivered, 16, 8);
FIELD(cuout_stats, dropped, 24, 8);
FIELD(cuout_stats, pending, 32, 8);
FIELD(cuout_stats, bytes, 40, 8);
FIELD(cuout_stats, refused, 48, 8);
FIELD(cuout_stats, format_errors, 56, 8);
FIELD(cuout_stats, held_back, 64, 8);
FIELD(cuout_stats, stale, 72, 8);
FIELD(cuout_stats, unattached, 80, 8);
FIELD(cuout_stats, unfinished, 88, 8);
FIELD(cuout_stats, damaged, 96, 8);

GROWS_FROM(cuout_message, 112, 8);
FIELD(cuout_message, struct_size, 0, 8);
FIELD(cuout_message, bytes, 8, 8);
FIELD(cuout_message, size, 16, 8);
FIELD(cuout_message, file, 24, 8);
FIELD(cuout_message, function, 32, 8);
FIELD(cuout_message, line, 40, 4);
FIELD(cuout_message, kind, 44, 4);
FIELD(cuout_message, device, 48, 4);
FIELD(cuout_message, multiprocessor, 52, 4);
FIELD(cuout_message, block, 56, 12);
FIELD(cuout_message, thread, 68, 12);
FIELD(cuout_message, launch, 80, 8);
FIELD(cuout_message, time_ns, 88, 8);
FIELD(cuout_message, device_time_ns, 96, 8);
FIELD(cuout_message, level, 104, 4);
FIELD(cuout_message, rank, 108, 4);

GROWS_FROM(cuout_batch, 40, 8);
FIELD(cuout_batch, struct_size, 0, 8);
FIELD(cuout_batch, bytes, 8, 8);
FIELD(cuout_batch, size, 16, 8);
FIELD(cuout_batch, count, 24, 8);
FIELD(cuout_batch, ends, 32, 8);

GROWS_FROM(cuout_capture_info, 80, 8);
FIELD(cuout_capture_info, struct_size, 0, 8);
FIELD(cuout_capture_info, host, 8, 8);
FIELD(cuout_capture_info, program, 16, 8);
FIELD(cuout_capture_info, process, 24, 4);
FIELD(cuout_capture_info, rank, 28, 4);
FIELD(cuout_capture_info, start_ns, 32, 8);
FIELD(cuout_capture_info, dropped, 40, 8);
FIELD(cuout_capture_info, refused, 48, 8);
FIELD(cuout_capture_info, held_back, 56, 8);
FIELD(cuout_capture_info, unfinished, 64, 8);
FIELD(cuout_capture_info, damaged, 72, 8);

GROWS_FROM(cuout_builtin_info, 48, 8);
FIELD(cuout_builtin_info, struct_size, 0, 8);
FIELD(cuout_builtin_info, way, 8, 4);
FIELD(cuout_builtin_info, reason, 16, 8);
FIELD(cuout_builtin_info, rebound, 24, 8);
FIELD(cuout_builtin_info, left, 32, 8);
FIELD(cuout_builtin_info, tapped, 40, 8);

VALUE(CUOUT_FILTERED, 1);
VALUE(CUOUT_OK, 0);
VALUE(CUOUT_ERR_INVALID, -1);
VALUE(CUOUT_ERR_HANDLE, -2);
VALUE(CUOUT_ERR_MEMORY, -3);
VALUE(CUOUT_ERR_IO, -4);
VALUE(CUOUT_ERR_NO_GPU, -5);
VALUE(CUOUT_ERR_CUDA, -6);
VALUE(CUOUT_ERR_UNATTACHED, -7);
VALUE(CUOUT_ERR_LIMIT, -8);
VALUE(CUOUT_ERR_LOST, -9);
VALUE(CUOUT_ERR_TIMEOUT, -10);
VALUE(CUOUT_ERR_CALLBACK, -11);
VALUE(CUOUT_ERR_STATE, -12);
VALUE(CUOUT_ERR_DAMAGED, -13);
VALUE(CUOUT_END, -14);

VALUE(CUOUT_TRACE, 1);
VALUE(CUOUT_DEBUG, 2);
VALUE(CUOUT_INFO, 3);
VALUE(CUOUT_WARN, 4);
VALUE(CUOUT_ERROR, 5);
VALUE(CUOUT_OFF, 6);

VALUE(CUOUT_WAIT, 0);
VALUE(CUOUT_DROP, 1);

VALUE(CUOUT_BY_NAME, 0);
VALUE(CUOUT_TEXT, 1);
VALUE(CUOUT_JSONL, 2);
VALUE(CUOUT_CAPTURE, 3);

VALUE(CUOUT_COLOR_AUTO, 0);
VALUE(CUOUT_COLOR_NEVER, 1);
VALUE(CUOUT_COLOR_ALWAYS, 2);

VALUE(CUOUT_KIND_TEXT, 0);
VALUE(CUOUT_KIND_ASSERT, 1);
VALUE(CUOUT_KIND_CHECK, 2);
VALUE(CUOUT_KIND_SUMMARY, 3);
VALUE(CUOUT_KIND_RECORD, 4);

VALUE(CUOUT_TAP_ONLY, 1);

VALUE(CUOUT_NOT_CAPTURED, 0);
VALUE(CUOUT_BY_TAP, 1);
VALUE(CUOUT_BY_REBINDING, 2);

VALUE(CUOUT_FOREVER, -1);
VALUE(CUOUT_MAX_ARGUMENTS, 64);
VALUE(CUOUT_MAX_WIDTH, 4096);
