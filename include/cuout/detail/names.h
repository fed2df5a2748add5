/* CUOUT_DETAIL_NAMES(head, a, b, ...) is `head a, head b, ...`, for 1 to 64 names. */
#ifndef CUOUT_DETAIL_NAMES_H
#define CUOUT_DETAIL_NAMES_H

#include "entry.h"

#define CUOUT_DETAIL_NAMES(head, ...) \
    CUOUT_DETAIL_EXPAND(CUOUT_DETAIL_NAMES_OF(CUOUT_DETAIL_COUNT_NAMES(__VA_ARGS__))(head, __VA_ARGS__))
#define CUOUT_DETAIL_NAMES_OF(count) CUOUT_DETAIL_NAMES_PASTED(count)
#define CUOUT_DETAIL_NAMES_PASTED(count) CUOUT_DETAIL_NAMES_##count
#define CUOUT_DETAIL_COUNT_NAMES(...)                                                                                  \
    CUOUT_DETAIL_EXPAND(CUOUT_DETAIL_65TH(__VA_ARGS__, 64, 63, 62, 61, 60, 59, 58, 57, 56, 55, 54, 53, 52, 51, 50, 49, \
                                          48, 47, 46, 45, 44, 43, 42, 41, 40, 39, 38, 37, 36, 35, 34, 33, 32, 31, 30,  \
                                          29, 28, 27, 26, 25, 24, 23, 22, 21, 20, 19, 18, 17, 16, 15, 14, 13, 12, 11,  \
                                          10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0))
#define CUOUT_DETAIL_65TH(_1, _2, _3, _4, _5, _6, _7, _8, _9, _10, _11, _12, _13, _14, _15, _16, _17, _18, _19, _20, \
                          _21, _22, _23, _24, _25, _26, _27, _28, _29, _30, _31, _32, _33, _34, _35, _36, _37, _38,  \
                          _39, _40, _41, _42, _43, _44, _45, _46, _47, _48, _49, _50, _51, _52, _53, _54, _55, _56,  \
                          _57, _58, _59, _60, _61, _62, _63, _64, count, ...)                                        \
    count

#define CUOUT_DETAIL_NAMES_1(head, name) head name
#define CUOUT_DETAIL_NAMES_2(head, name, ...) head name, CUOUT_DETAIL_EXPAND(CUOUT_DETAIL_NAMES_1(head, __VA_ARGS__))
#define CUOUT_DETAIL_NAMES_3(head, name, ...) head name, CUOUT_DETAIL_EXPAND(CUOUT_DETAIL_NAMES_2(head, __VA_ARGS__))
#define CUOUT_DETAIL_NAMES_4(head, name, ...) head name, CUOUT_DETAIL_EXPAND(CUOUT_DETAIL_NAMES_3(head, __VA_ARGS__))
#define CUOUT_DETAIL_NAMES_5(head, name, ...) head name, CUOUT_DETAIL_EXPAND(CUOUT_DETAIL_NAMES_4(head, __VA_ARGS__))
#define CUOUT_DETAIL_NAMES_6(head, name, ...) head name, CUOUT_DETAIL_EXPAND(CUOUT_DETAIL_NAMES_5(head, __VA_ARGS__))
#define CUOUT_DETAIL_NAMES_7(head, name, ...) head name, CUOUT_DETAIL_EXPAND(CUOUT_DETAIL_NAMES_6(head, __VA_ARGS__))
#define CUOUT_DETAIL_NAMES_8(head, name, ...) head name, CUOUT_DETAIL_EXPAND(CUOUT_DETAIL_NAMES_7(head, __VA_ARGS__))
#define CUOUT_DETAIL_NAMES_9(head, name, ...) head name, CUOUT_DETAIL_EXPAND(CUOUT_DETAIL_NAMES_8(head, __VA_ARGS__))
#define CUOUT_DETAIL_NAMES_10(head, name, ...) head name, CUOUT_DETAIL_EXPAND(CUOUT_DETAIL_NAMES_9(head, __VA_ARGS__))
#define CUOUT_DETAIL_NAMES_11(head, name, ...) head name, CUOUT_DETAIL_EXPAND(CUOUT_DETAIL_NAMES_10(head, __VA_ARGS__))
#define CUOUT_DETAIL_NAMES_12(head, name, ...) head name, CUOUT_DETAIL_EXPAND(CUOUT_DETAIL_NAMES_11(head, __VA_ARGS__))
#define CUOUT_DETAIL_NAMES_13(head, name, ...) head name, CUOUT_DETAIL_EXPAND(CUOUT_DETAIL_NAMES_12(head, __VA_ARGS__))
#define CUOUT_DETAIL_NAMES_14(head, name, ...) head name, CUOUT_DETAIL_EXPAND(CUOUT_DETAIL_NAMES_13(head, __VA_ARGS__))
#define CUOUT_DETAIL_NAMES_15(head, name, ...) head name, CUOUT_DETAIL_EXPAND(CUOUT_DETAIL_NAMES_14(head, __VA_ARGS__))
#define CUOUT_DETAIL_NAMES_16(head, name, ...) head name, CUOUT_DETAIL_EXPAND(CUOUT_DETAIL_NAMES_15(head, __VA_ARGS__))
#define CUOUT_DETAIL_NAMES_17(head, name, ...) head name, CUOUT_DETAIL_EXPAND(CUOUT_DETAIL_NAMES_16(head, __VA_ARGS__))
#define CUOUT_DETAIL_NAMES_18(head, name, ...) head name, CUOUT_DETAIL_EXPAND(CUOUT_DETAIL_NAMES_17(head, __VA_ARGS__))
#define CUOUT_DETAIL_NAMES_19(head, name, ...) head name, CUOUT_DETAIL_EXPAND(CUOUT_DETAIL_NAMES_18(head, __VA_ARGS__))
#define CUOUT_DETAIL_NAMES_20(head, name, ...) head name, CUOUT_DETAIL_EXPAND(CUOUT_DETAIL_NAMES_19(head, __VA_ARGS__))
#define CUOUT_DETAIL_NAMES_21(head, name, ...) head name, CUOUT_DETAIL_EXPAND(CUOUT_DETAIL_NAMES_20(head, __VA_ARGS__))
#define CUOUT_DETAIL_NAMES_22(head, name, ...) head name, CUOUT_DETAIL_EXPAND(CUOUT_DETAIL_NAMES_21(head, __VA_ARGS__))
#define CUOUT_DETAIL_NAMES_23(head, name, ...) head name, CUOUT_DETAIL_EXPAND(CUOUT_DETAIL_NAMES_22(head, __VA_ARGS__))
#define CUOUT_DETAIL_NAMES_24(head, name, ...) head name, CUOUT_DETAIL_EXPAND(CUOUT_DETAIL_NAMES_23(head, __VA_ARGS__))
#define CUOUT_DETAIL_NAMES_25(head, name, ...) head name, CUOUT_DETAIL_EXPAND(CUOUT_DETAIL_NAMES_24(head, __VA_ARGS__))
#define CUOUT_DETAIL_NAMES_26(head, name, ...) head name, CUOUT_DETAIL_EXPAND(CUOUT_DETAIL_NAMES_25(head, __VA_ARGS__))
#define CUOUT_DETAIL_NAMES_27(head, name, ...) head name, CUOUT_DETAIL_EXPAND(CUOUT_DETAIL_NAMES_26(head, __VA_ARGS__))
#define CUOUT_DETAIL_NAMES_28(head, name, ...) head name, CUOUT_DETAIL_EXPAND(CUOUT_DETAIL_NAMES_27(head, __VA_ARGS__))
#define CUOUT_DETAIL_NAMES_29(head, name, ...) head name, CUOUT_DETAIL_EXPAND(CUOUT_DETAIL_NAMES_28(head, __VA_ARGS__))
#define CUOUT_DETAIL_NAMES_30(head, name, ...) head name, CUOUT_DETAIL_EXPAND(CUOUT_DETAIL_NAMES_29(head, __VA_ARGS__))
#define CUOUT_DETAIL_NAMES_31(head, name, ...) head name, CUOUT_DETAIL_EXPAND(CUOUT_DETAIL_NAMES_30(head, __VA_ARGS__))
#define CUOUT_DETAIL_NAMES_32(head, name, ...) head name, CUOUT_DETAIL_EXPAND(CUOUT_DETAIL_NAMES_31(head, __VA_ARGS__))
#define CUOUT_DETAIL_NAMES_33(head, name, ...) head name, CUOUT_DETAIL_EXPAND(CUOUT_DETAIL_NAMES_32(head, __VA_ARGS__))
#define CUOUT_DETAIL_NAMES_34(head, name, ...) head name, CUOUT_DETAIL_EXPAND(CUOUT_DETAIL_NAMES_33(head, __VA_ARGS__))
#define CUOUT_DETAIL_NAMES_35(head, name, ...) head name, CUOUT_DETAIL_EXPAND(CUOUT_DETAIL_NAMES_34(head, __VA_ARGS__))
#define CUOUT_DETAIL_NAMES_36(head, name, ...) head name, CUOUT_DETAIL_EXPAND(CUOUT_DETAIL_NAMES_35(head, __VA_ARGS__))
#define CUOUT_DETAIL_NAMES_37(head, name, ...) head name, CUOUT_DETAIL_EXPAND(CUOUT_DETAIL_NAMES_36(head, __VA_ARGS__))
#define CUOUT_DETAIL_NAMES_38(head, name, ...) head name, CUOUT_DETAIL_EXPAND(CUOUT_DETAIL_NAMES_37(head, __VA_ARGS__))
#define CUOUT_DETAIL_NAMES_39(head, name, ...) head name, CUOUT_DETAIL_EXPAND(CUOUT_DETAIL_NAMES_38(head, __VA_ARGS__))
#define CUOUT_DETAIL_NAMES_40(head, name, ...) head name, CUOUT_DETAIL_EXPAND(CUOUT_DETAIL_NAMES_39(head, __VA_ARGS__))
#define CUOUT_DETAIL_NAMES_41(head, name, ...) head name, CUOUT_DETAIL_EXPAND(CUOUT_DETAIL_NAMES_40(head, __VA_ARGS__))
#define CUOUT_DETAIL_NAMES_42(head, name, ...) head name, CUOUT_DETAIL_EXPAND(CUOUT_DETAIL_NAMES_41(head, __VA_ARGS__))
#define CUOUT_DETAIL_NAMES_43(head, name, ...) head name, CUOUT_DETAIL_EXPAND(CUOUT_DETAIL_NAMES_42(head, __VA_ARGS__))
#define CUOUT_DETAIL_NAMES_44(head, name, ...) head name, CUOUT_DETAIL_EXPAND(CUOUT_DETAIL_NAMES_43(head, __VA_ARGS__))
#define CUOUT_DETAIL_NAMES_45(head, name, ...) head name, CUOUT_DETAIL_EXPAND(CUOUT_DETAIL_NAMES_44(head, __VA_ARGS__))
#define CUOUT_DETAIL_NAMES_46(head, name, ...) head name, CUOUT_DETAIL_EXPAND(CUOUT_DETAIL_NAMES_45(head, __VA_ARGS__))
#define CUOUT_DETAIL_NAMES_47(head, name, ...) head name, CUOUT_DETAIL_EXPAND(CUOUT_DETAIL_NAMES_46(head, __VA_ARGS__))
#define CUOUT_DETAIL_NAMES_48(head, name, ...) head name, CUOUT_DETAIL_EXPAND(CUOUT_DETAIL_NAMES_47(head, __VA_ARGS__))
#define CUOUT_DETAIL_NAMES_49(head, name, ...) head name, CUOUT_DETAIL_EXPAND(CUOUT_DETAIL_NAMES_48(head, __VA_ARGS__))
#define CUOUT_DETAIL_NAMES_50(head, name, ...) head name, CUOUT_DETAIL_EXPAND(CUOUT_DETAIL_NAMES_49(head, __VA_ARGS__))
#define CUOUT_DETAIL_NAMES_51(head, name, ...) head name, CUOUT_DETAIL_EXPAND(CUOUT_DETAIL_NAMES_50(head, __VA_ARGS__))
#define CUOUT_DETAIL_NAMES_52(head, name, ...) head name, CUOUT_DETAIL_EXPAND(CUOUT_DETAIL_NAMES_51(head, __VA_ARGS__))
#define CUOUT_DETAIL_NAMES_53(head, name, ...) head name, CUOUT_DETAIL_EXPAND(CUOUT_DETAIL_NAMES_52(head, __VA_ARGS__))
#define CUOUT_DETAIL_NAMES_54(head, name, ...) head name, CUOUT_DETAIL_EXPAND(CUOUT_DETAIL_NAMES_53(head, __VA_ARGS__))
#define CUOUT_DETAIL_NAMES_55(head, name, ...) head name, CUOUT_DETAIL_EXPAND(CUOUT_DETAIL_NAMES_54(head, __VA_ARGS__))
#define CUOUT_DETAIL_NAMES_56(head, name, ...) head name, CUOUT_DETAIL_EXPAND(CUOUT_DETAIL_NAMES_55(head, __VA_ARGS__))
#define CUOUT_DETAIL_NAMES_57(head, name, ...) head name, CUOUT_DETAIL_EXPAND(CUOUT_DETAIL_NAMES_56(head, __VA_ARGS__))
#define CUOUT_DETAIL_NAMES_58(head, name, ...) head name, CUOUT_DETAIL_EXPAND(CUOUT_DETAIL_NAMES_57(head, __VA_ARGS__))
#define CUOUT_DETAIL_NAMES_59(head, name, ...) head name, CUOUT_DETAIL_EXPAND(CUOUT_DETAIL_NAMES_58(head, __VA_ARGS__))
#define CUOUT_DETAIL_NAMES_60(head, name, ...) head name, CUOUT_DETAIL_EXPAND(CUOUT_DETAIL_NAMES_59(head, __VA_ARGS__))
#define CUOUT_DETAIL_NAMES_61(head, name, ...) head name, CUOUT_DETAIL_EXPAND(CUOUT_DETAIL_NAMES_60(head, __VA_ARGS__))
#define CUOUT_DETAIL_NAMES_62(head, name, ...) head name, CUOUT_DETAIL_EXPAND(CUOUT_DETAIL_NAMES_61(head, __VA_ARGS__))
#define CUOUT_DETAIL_NAMES_63(head, name, ...) head name, CUOUT_DETAIL_EXPAND(CUOUT_DETAIL_NAMES_62(head, __VA_ARGS__))
#define CUOUT_DETAIL_NAMES_64(head, name, ...) head name, CUOUT_DETAIL_EXPAND(CUOUT_DETAIL_NAMES_63(head, __VA_ARGS__))

#endif
