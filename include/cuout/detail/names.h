/* CUOUT_DETAIL_NAMES(each, a, b, ...) is `each(a), each(b), ...`, for 1 to 64 names. */
#ifndef CUOUT_DETAIL_NAMES_H
#define CUOUT_DETAIL_NAMES_H

#include "entry.h"

#define CUOUT_DETAIL_NAMES(each, ...) \
    CUOUT_DETAIL_EXPAND(CUOUT_DETAIL_NAMES_OF(CUOUT_DETAIL_COUNT_NAMES(__VA_ARGS__))(each, __VA_ARGS__))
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

#define CUOUT_DETAIL_NAMES_1(each, name) each(name)
#define CUOUT_DETAIL_NAMES_2(each, name, ...) each(name), CUOUT_DETAIL_EXPAND(CUOUT_DETAIL_NAMES_1(each, __VA_ARGS__))
#define CUOUT_DETAIL_NAMES_3(each, name, ...) each(name), CUOUT_DETAIL_EXPAND(CUOUT_DETAIL_NAMES_2(each, __VA_ARGS__))
#define CUOUT_DETAIL_NAMES_4(each, name, ...) each(name), CUOUT_DETAIL_EXPAND(CUOUT_DETAIL_NAMES_3(each, __VA_ARGS__))
#define CUOUT_DETAIL_NAMES_5(each, name, ...) each(name), CUOUT_DETAIL_EXPAND(CUOUT_DETAIL_NAMES_4(each, __VA_ARGS__))
#define CUOUT_DETAIL_NAMES_6(each, name, ...) each(name), CUOUT_DETAIL_EXPAND(CUOUT_DETAIL_NAMES_5(each, __VA_ARGS__))
#define CUOUT_DETAIL_NAMES_7(each, name, ...) each(name), CUOUT_DETAIL_EXPAND(CUOUT_DETAIL_NAMES_6(each, __VA_ARGS__))
#define CUOUT_DETAIL_NAMES_8(each, name, ...) each(name), CUOUT_DETAIL_EXPAND(CUOUT_DETAIL_NAMES_7(each, __VA_ARGS__))
#define CUOUT_DETAIL_NAMES_9(each, name, ...) each(name), CUOUT_DETAIL_EXPAND(CUOUT_DETAIL_NAMES_8(each, __VA_ARGS__))
#define CUOUT_DETAIL_NAMES_10(each, name, ...) each(name), CUOUT_DETAIL_EXPAND(CUOUT_DETAIL_NAMES_9(each, __VA_ARGS__))
#define CUOUT_DETAIL_NAMES_11(each, name, ...) each(name), CUOUT_DETAIL_EXPAND(CUOUT_DETAIL_NAMES_10(each, __VA_ARGS__))
#define CUOUT_DETAIL_NAMES_12(each, name, ...) each(name), CUOUT_DETAIL_EXPAND(CUOUT_DETAIL_NAMES_11(each, __VA_ARGS__))
#define CUOUT_DETAIL_NAMES_13(each, name, ...) each(name), CUOUT_DETAIL_EXPAND(CUOUT_DETAIL_NAMES_12(each, __VA_ARGS__))
#define CUOUT_DETAIL_NAMES_14(each, name, ...) each(name), CUOUT_DETAIL_EXPAND(CUOUT_DETAIL_NAMES_13(each, __VA_ARGS__))
#define CUOUT_DETAIL_NAMES_15(each, name, ...) each(name), CUOUT_DETAIL_EXPAND(CUOUT_DETAIL_NAMES_14(each, __VA_ARGS__))
#define CUOUT_DETAIL_NAMES_16(each, name, ...) each(name), CUOUT_DETAIL_EXPAND(CUOUT_DETAIL_NAMES_15(each, __VA_ARGS__))
#define CUOUT_DETAIL_NAMES_17(each, name, ...) each(name), CUOUT_DETAIL_EXPAND(CUOUT_DETAIL_NAMES_16(each, __VA_ARGS__))
#define CUOUT_DETAIL_NAMES_18(each, name, ...) each(name), CUOUT_DETAIL_EXPAND(CUOUT_DETAIL_NAMES_17(each, __VA_ARGS__))
#define CUOUT_DETAIL_NAMES_19(each, name, ...) each(name), CUOUT_DETAIL_EXPAND(CUOUT_DETAIL_NAMES_18(each, __VA_ARGS__))
#define CUOUT_DETAIL_NAMES_20(each, name, ...) each(name), CUOUT_DETAIL_EXPAND(CUOUT_DETAIL_NAMES_19(each, __VA_ARGS__))
#define CUOUT_DETAIL_NAMES_21(each, name, ...) each(name), CUOUT_DETAIL_EXPAND(CUOUT_DETAIL_NAMES_20(each, __VA_ARGS__))
#define CUOUT_DETAIL_NAMES_22(each, name, ...) each(name), CUOUT_DETAIL_EXPAND(CUOUT_DETAIL_NAMES_21(each, __VA_ARGS__))
#define CUOUT_DETAIL_NAMES_23(each, name, ...) each(name), CUOUT_DETAIL_EXPAND(CUOUT_DETAIL_NAMES_22(each, __VA_ARGS__))
#define CUOUT_DETAIL_NAMES_24(each, name, ...) each(name), CUOUT_DETAIL_EXPAND(CUOUT_DETAIL_NAMES_23(each, __VA_ARGS__))
#define CUOUT_DETAIL_NAMES_25(each, name, ...) each(name), CUOUT_DETAIL_EXPAND(CUOUT_DETAIL_NAMES_24(each, __VA_ARGS__))
#define CUOUT_DETAIL_NAMES_26(each, name, ...) each(name), CUOUT_DETAIL_EXPAND(CUOUT_DETAIL_NAMES_25(each, __VA_ARGS__))
#define CUOUT_DETAIL_NAMES_27(each, name, ...) each(name), CUOUT_DETAIL_EXPAND(CUOUT_DETAIL_NAMES_26(each, __VA_ARGS__))
#define CUOUT_DETAIL_NAMES_28(each, name, ...) each(name), CUOUT_DETAIL_EXPAND(CUOUT_DETAIL_NAMES_27(each, __VA_ARGS__))
#define CUOUT_DETAIL_NAMES_29(each, name, ...) each(name), CUOUT_DETAIL_EXPAND(CUOUT_DETAIL_NAMES_28(each, __VA_ARGS__))
#define CUOUT_DETAIL_NAMES_30(each, name, ...) each(name), CUOUT_DETAIL_EXPAND(CUOUT_DETAIL_NAMES_29(each, __VA_ARGS__))
#define CUOUT_DETAIL_NAMES_31(each, name, ...) each(name), CUOUT_DETAIL_EXPAND(CUOUT_DETAIL_NAMES_30(each, __VA_ARGS__))
#define CUOUT_DETAIL_NAMES_32(each, name, ...) each(name), CUOUT_DETAIL_EXPAND(CUOUT_DETAIL_NAMES_31(each, __VA_ARGS__))
#define CUOUT_DETAIL_NAMES_33(each, name, ...) each(name), CUOUT_DETAIL_EXPAND(CUOUT_DETAIL_NAMES_32(each, __VA_ARGS__))
#define CUOUT_DETAIL_NAMES_34(each, name, ...) each(name), CUOUT_DETAIL_EXPAND(CUOUT_DETAIL_NAMES_33(each, __VA_ARGS__))
#define CUOUT_DETAIL_NAMES_35(each, name, ...) each(name), CUOUT_DETAIL_EXPAND(CUOUT_DETAIL_NAMES_34(each, __VA_ARGS__))
#define CUOUT_DETAIL_NAMES_36(each, name, ...) each(name), CUOUT_DETAIL_EXPAND(CUOUT_DETAIL_NAMES_35(each, __VA_ARGS__))
#define CUOUT_DETAIL_NAMES_37(each, name, ...) each(name), CUOUT_DETAIL_EXPAND(CUOUT_DETAIL_NAMES_36(each, __VA_ARGS__))
#define CUOUT_DETAIL_NAMES_38(each, name, ...) each(name), CUOUT_DETAIL_EXPAND(CUOUT_DETAIL_NAMES_37(each, __VA_ARGS__))
#define CUOUT_DETAIL_NAMES_39(each, name, ...) each(name), CUOUT_DETAIL_EXPAND(CUOUT_DETAIL_NAMES_38(each, __VA_ARGS__))
#define CUOUT_DETAIL_NAMES_40(each, name, ...) each(name), CUOUT_DETAIL_EXPAND(CUOUT_DETAIL_NAMES_39(each, __VA_ARGS__))
#define CUOUT_DETAIL_NAMES_41(each, name, ...) each(name), CUOUT_DETAIL_EXPAND(CUOUT_DETAIL_NAMES_40(each, __VA_ARGS__))
#define CUOUT_DETAIL_NAMES_42(each, name, ...) each(name), CUOUT_DETAIL_EXPAND(CUOUT_DETAIL_NAMES_41(each, __VA_ARGS__))
#define CUOUT_DETAIL_NAMES_43(each, name, ...) each(name), CUOUT_DETAIL_EXPAND(CUOUT_DETAIL_NAMES_42(each, __VA_ARGS__))
#define CUOUT_DETAIL_NAMES_44(each, name, ...) each(name), CUOUT_DETAIL_EXPAND(CUOUT_DETAIL_NAMES_43(each, __VA_ARGS__))
#define CUOUT_DETAIL_NAMES_45(each, name, ...) each(name), CUOUT_DETAIL_EXPAND(CUOUT_DETAIL_NAMES_44(each, __VA_ARGS__))
#define CUOUT_DETAIL_NAMES_46(each, name, ...) each(name), CUOUT_DETAIL_EXPAND(CUOUT_DETAIL_NAMES_45(each, __VA_ARGS__))
#define CUOUT_DETAIL_NAMES_47(each, name, ...) each(name), CUOUT_DETAIL_EXPAND(CUOUT_DETAIL_NAMES_46(each, __VA_ARGS__))
#define CUOUT_DETAIL_NAMES_48(each, name, ...) each(name), CUOUT_DETAIL_EXPAND(CUOUT_DETAIL_NAMES_47(each, __VA_ARGS__))
#define CUOUT_DETAIL_NAMES_49(each, name, ...) each(name), CUOUT_DETAIL_EXPAND(CUOUT_DETAIL_NAMES_48(each, __VA_ARGS__))
#define CUOUT_DETAIL_NAMES_50(each, name, ...) each(name), CUOUT_DETAIL_EXPAND(CUOUT_DETAIL_NAMES_49(each, __VA_ARGS__))
#define CUOUT_DETAIL_NAMES_51(each, name, ...) each(name), CUOUT_DETAIL_EXPAND(CUOUT_DETAIL_NAMES_50(each, __VA_ARGS__))
#define CUOUT_DETAIL_NAMES_52(each, name, ...) each(name), CUOUT_DETAIL_EXPAND(CUOUT_DETAIL_NAMES_51(each, __VA_ARGS__))
#define CUOUT_DETAIL_NAMES_53(each, name, ...) each(name), CUOUT_DETAIL_EXPAND(CUOUT_DETAIL_NAMES_52(each, __VA_ARGS__))
#define CUOUT_DETAIL_NAMES_54(each, name, ...) each(name), CUOUT_DETAIL_EXPAND(CUOUT_DETAIL_NAMES_53(each, __VA_ARGS__))
#define CUOUT_DETAIL_NAMES_55(each, name, ...) each(name), CUOUT_DETAIL_EXPAND(CUOUT_DETAIL_NAMES_54(each, __VA_ARGS__))
#define CUOUT_DETAIL_NAMES_56(each, name, ...) each(name), CUOUT_DETAIL_EXPAND(CUOUT_DETAIL_NAMES_55(each, __VA_ARGS__))
#define CUOUT_DETAIL_NAMES_57(each, name, ...) each(name), CUOUT_DETAIL_EXPAND(CUOUT_DETAIL_NAMES_56(each, __VA_ARGS__))
#define CUOUT_DETAIL_NAMES_58(each, name, ...) each(name), CUOUT_DETAIL_EXPAND(CUOUT_DETAIL_NAMES_57(each, __VA_ARGS__))
#define CUOUT_DETAIL_NAMES_59(each, name, ...) each(name), CUOUT_DETAIL_EXPAND(CUOUT_DETAIL_NAMES_58(each, __VA_ARGS__))
#define CUOUT_DETAIL_NAMES_60(each, name, ...) each(name), CUOUT_DETAIL_EXPAND(CUOUT_DETAIL_NAMES_59(each, __VA_ARGS__))
#define CUOUT_DETAIL_NAMES_61(each, name, ...) each(name), CUOUT_DETAIL_EXPAND(CUOUT_DETAIL_NAMES_60(each, __VA_ARGS__))
#define CUOUT_DETAIL_NAMES_62(each, name, ...) each(name), CUOUT_DETAIL_EXPAND(CUOUT_DETAIL_NAMES_61(each, __VA_ARGS__))
#define CUOUT_DETAIL_NAMES_63(each, name, ...) each(name), CUOUT_DETAIL_EXPAND(CUOUT_DETAIL_NAMES_62(each, __VA_ARGS__))
#define CUOUT_DETAIL_NAMES_64(each, name, ...) each(name), CUOUT_DETAIL_EXPAND(CUOUT_DETAIL_NAMES_63(each, __VA_ARGS__))

#endif
