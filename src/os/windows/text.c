/* Text in the forms that Windows wants: UTF-16, its own error messages, and numbers that ignore the locale. */
#include "os/windows/win32.h"

#include <errno.h>
#include <locale.h>

wchar_t *cuo_widen(const char *text)
{
    int count = MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, text, -1, NULL, 0);
    wchar_t *wide = count ? malloc((size_t)count * sizeof *wide) : NULL;
    if (wide)
        MultiByteToWideChar(CP_UTF8, 0, text, -1, wide, count);
    else if (count)
        SetLastError(ERROR_NOT_ENOUGH_MEMORY);
    return wide;
}

char *cuo_narrow(const wchar_t *text)
{
    int size = WideCharToMultiByte(CP_UTF8, 0, text, -1, NULL, 0, NULL, NULL);
    char *narrow = size ? malloc((size_t)size) : NULL;
    if (narrow)
        WideCharToMultiByte(CP_UTF8, 0, text, -1, narrow, size, NULL, NULL);
    return narrow;
}

static size_t size_of_piece(struct span text)
{
    if (text.size <= CUO_PIECE_BYTES)
        return text.size;
    for (size_t size = CUO_PIECE_BYTES; size; size--)
        if (text.bytes[size - 1] == '\n')
            return size;
    size_t size = CUO_PIECE_BYTES;
    while (size > CUO_PIECE_BYTES - 3 && (text.bytes[size] & 0xc0) == 0x80) /* within a character */
        size--;
    return size;
}

size_t cuo_widen_piece(struct span text, wchar_t piece[CUO_PIECE_BYTES + 1])
{
    size_t size = size_of_piece(text);
    int count = MultiByteToWideChar(CP_UTF8, 0, text.bytes, (int)size, piece, CUO_PIECE_BYTES);
    for (int i = 0; i < count; i++)
        piece[i] = piece[i] ? piece[i] : 0xfffd; /* a NUL would end the text, so it becomes U+FFFD as bad UTF-8 does */
    piece[count] = 0;
    return size;
}

/* Maps the usual errors to errno values, so that their messages match Linux's. */
int cuo_system_error(void)
{
    DWORD error = GetLastError();
    switch (error) {
    case ERROR_FILE_NOT_FOUND:
    case ERROR_PATH_NOT_FOUND:
        return ENOENT;
    case ERROR_ACCESS_DENIED:
        return EACCES;
    case ERROR_INVALID_HANDLE:
        return EBADF;
    case ERROR_DISK_FULL:
    case ERROR_HANDLE_DISK_FULL:
        return ENOSPC;
    case ERROR_BROKEN_PIPE:
    case ERROR_NO_DATA:
    case ERROR_PIPE_NOT_CONNECTED:
        return EPIPE;
    case ERROR_NO_UNICODE_TRANSLATION:
        return EILSEQ;
    default:
        return error ? -(int)error : EIO;
    }
}

const char *cuo_strerror(int error)
{
    static _Thread_local char words[800];
    wchar_t wide[256];
    if (error >= 0)
        return error == EILSEQ ? "the name is not in UTF-8" : strerror(error);
    int count = (int)FormatMessageW(FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS, NULL, (DWORD)-error, 0,
                                    wide, sizeof wide / sizeof *wide, NULL);
    while (count && wcschr(L". \r\n", wide[count - 1]))
        count--;
    int size = WideCharToMultiByte(CP_UTF8, 0, wide, count, words, sizeof words, NULL, NULL);
    snprintf(words + size, sizeof words - (size_t)size, "%s(Windows error %d)", size ? " " : "", -error);
    return words;
}

/*
 * Replaces the decimal point in `number`. cuout uses MinGW's printf and strtod, which unlike msvcrt.dll's are exact,
 * but which cannot be given a locale.
 */
static void change_point(char *number, char from, char to)
{
    char *point = strchr(number, from);
    if (point)
        *point = to;
}

int cuo_format_in_c_locale(char *out, size_t capacity, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int size = __mingw_vsnprintf(out, capacity, format, arguments);
    va_end(arguments);
    change_point(out, *localeconv()->decimal_point, '.');
    return size;
}

double cuo_read_in_c_locale(const char *number, bool as_float)
{
    char local[64];
    snprintf(local, sizeof local, "%s", number);
    change_point(local, '.', *localeconv()->decimal_point);
    return as_float ? __mingw_strtof(local, NULL) : __mingw_strtod(local, NULL);
}
