/*
 * Tells what kind of type an argument of cuout_print has, and takes a composite one apart. The standard library's types
 * are recognised by their members, so that their headers need not be included.
 */
#ifndef CUOUT_DETAIL_PARTS_HPP
#define CUOUT_DETAIL_PARTS_HPP

#include "names.h"
#include "site.hpp"
#include "tile.h"

/* The argument by which a type's declaration is found. It is global, so that lookup also tries the global namespace. */
template <class Declared> struct cuout_detail_tag {
};

CUOUT_DETAIL_BEGIN

using size = decltype(sizeof 0);

template <class Given> struct bare_of {
    using type = Given;
};
template <class Given> struct bare_of<const Given> {
    using type = Given;
};
template <class Given> struct bare_of<volatile Given> {
    using type = Given;
};
template <class Given> struct bare_of<const volatile Given> {
    using type = Given;
};
template <class Given> using bare = typename bare_of<Given>::type;

/* What CUOUT_STRUCT declares. `names` has commas between the names. `visit(f, object)` calls f with the members. */
template <class Visit> struct declared_struct {
    const char *name, *names;
    Visit visit;
};
template <class Visit>
CUOUT_DETAIL_PURE declared_struct<Visit> declare_struct(const char *name, const char *names, Visit visit)
{
    return {name, names, visit};
}

/* What CUOUT_ENUM declares. A negative value has its sign extended. */
template <int Count> struct declared_enum {
    const char *name, *names;
    cuout_u64 values[Count];
};
template <class Enum, class... Values>
CUOUT_DETAIL_PURE declared_enum<sizeof...(Values)> declare_enum(const char *name, const char *names, Values... values)
{
    static_assert(__is_enum(Enum), "cuout: CUOUT_ENUM needs an enum: for a struct, use CUOUT_STRUCT");
    return {name, names, {(cuout_u64)values...}};
}

CUOUT_DETAIL_PURE int count_names(const char *names)
{
    int count = 1;
    for (; *names; names++)
        count += *names == ',';
    return count;
}

template <class Given> struct matrix_view {
    cuout_tile tile_view;
    long long row_count, column_count;
};

template <class Given, class = void> constexpr bool is_declared = false;
template <class Given>
constexpr bool is_declared<Given, decltype(void(cuout_detail_declaration(cuout_detail_tag<Given>{})))> = true;

/* A type whose elements lie end to end: `element`, and for some their `count`. */
template <class Given, class = void> struct sequence {
};
template <class Element, size Count> struct sequence<Element[Count]> {
    using element = bare<Element>;
    static constexpr size count = Count;
};
template <template <class, size> class Array, class Element, size Count>
struct sequence<Array<Element, Count>, decltype(void(&Array<Element, Count>::fill))> {
    using element = bare<Element>;
    static constexpr size count = Count;
};
template <class Element> struct sequence<array<Element>> {
    using element = Element;
};
template <class Element> struct sequence<matrix_view<Element>> {
    using element = Element;
};
template <class Given> using element_of = typename sequence<Given>::element;

template <class Given, class = void> constexpr bool is_fixed_array = false;
template <class Given>
constexpr bool
    is_fixed_array<Given, decltype(void(sequence<Given>::count))> = sizeof(Given) >= sequence<Given>::count *
                                                                                         sizeof(element_of<Given>);

template <class Given> constexpr bool is_matrix = false;
template <class Element> constexpr bool is_matrix<matrix_view<Element>> = true;

#ifdef __CUDACC_RTC__ /* `real` is often a macro, which NVRTC cannot set aside */
template <class Given, class Part = typename Given::value_type>
using complex_test =
    decltype(void(Given(an<Part>(), an<Part>())), void(an<Given>() /= an<Part>()), void(an<Given>() == an<Part>()), 0);
#else
template <class Given>
using complex_test = decltype(void(an<Given>().real()), void(an<Given>().imag()), sizeof(typename Given::value_type));
#endif
template <class Given, class = void> constexpr bool is_complex = false;
template <class Given>
constexpr bool is_complex<Given, decltype(void(an<complex_test<Given>>()))> = sizeof(Given) ==
                                                                              2 * sizeof(typename Given::value_type);

template <class Given, class = void> constexpr bool is_pair = false;
template <class Given>
constexpr bool is_pair<Given, decltype(void(an<typename Given::second_type>()), void(an<Given>().first),
                                       void(an<Given>().second))> = true;

template <class Given, class = void> constexpr bool is_string_class = false;
template <class Given>
constexpr bool is_string_class<Given, decltype(void(sizeof(typename Given::traits_type)), void((an<Given>().size)()),
                                               void((an<Given>().data)()))> =
    points_to<decltype((an<Given>().data)()), char>;

template <int> CUOUT_DETAIL_BOTH void(get)(); /* C++17 needs a template of this name in scope, to find a tuple's own */
template <class Given, class = void> constexpr bool is_variant = false;
template <class Given> constexpr bool is_variant<Given, decltype(void((an<Given>().index)()))> = true;
template <class Given, class = void> constexpr int tuple_length = 0;
template <template <class...> class Tuple, class... Parts>
constexpr int tuple_length<Tuple<Parts...>, decltype(void(get<0>(an<const Tuple<Parts...>>())))> =
    is_variant<Tuple<Parts...>> ? 0 : sizeof...(Parts);

template <class Given>
constexpr bool is_small_real =
    same<Given, __half> || same<Given, __nv_bfloat16> || same<Given, __nv_fp8_e4m3> || same<Given, __nv_fp8_e5m2>;

/* Returns true if an array of the type can be sent as one value. */
template <class Given> CUOUT_DETAIL_PURE bool is_packable()
{
    if constexpr (__is_class(Given) || __is_union(Given))
        return is_small_real<Given>;
    else
        return __is_enum(Given) || has_number_value<Given> || (is_pointer<Given> && !points_to<Given, char, wchar_t>);
}

enum class kind {
    unknown,
    one_value,    /* one value, as to_value makes it */
    address,      /* a pointer that to_value would take for a string */
    characters,   /* an array of char, which need not end in a NUL */
    string_class, /* std::string and std::string_view */
    packed,       /* an array that is sent as one value */
    matrix_view,
    list_parts, /* an array whose elements are sent one by one */
    declared,   /* this kind and the rest are taken apart by with_parts */
    complex_parts,
    pair_parts,
    tuple_parts,
    vector_parts
};

template <class Given> CUOUT_DETAIL_PURE kind kind_of()
{
    if constexpr (is_fixed_array<Given>)
        return same<element_of<Given>, char>      ? kind::characters
               : is_packable<element_of<Given>>() ? kind::packed
                                                  : kind::list_parts;
    else if constexpr (points_to<Given, signed char, unsigned char> || same<Given, decltype(nullptr)>)
        return kind::address;
    else if constexpr (!__is_class(Given) && !__is_union(Given))
        return is_pointer<Given> || __is_enum(Given) || converts<Given> ? kind::one_value : kind::unknown;
    else if constexpr (is_small_real<Given>)
        return kind::one_value;
    else if constexpr (is_run_time_array<Given> || is_matrix<Given>)
        return is_matrix<Given> ? kind::matrix_view : kind::packed;
    else if constexpr (is_declared<Given>)
        return kind::declared;
    else if constexpr (is_complex<Given> || is_pair<Given> || is_string_class<Given>)
        return is_complex<Given> ? kind::complex_parts : is_pair<Given> ? kind::pair_parts : kind::string_class;
    else if constexpr (tuple_length<Given> > 0)
        return kind::tuple_parts;
    else if constexpr (is_vector<Given>)
        return members<Given> == has_x<Given> + has_y<Given> * (1 + has_z<Given> * (1 + has_w<Given>))
                   ? kind::vector_parts
                   : kind::unknown;
    else
        return promotes<Given> || converts<Given> ? kind::one_value : kind::unknown;
}

/* A tuple's `get` is for only the host or only the device, as the site that prints it is. */
#ifdef __NVCC__
#pragma nv_exec_check_disable
#endif
template <int... Indices, class Call, class Tuple>
CUOUT_DETAIL_SITE_INLINE auto with_tuple_parts(const Call &call, const Tuple &x)
{
    if constexpr (sizeof...(Indices) == tuple_length<Tuple>)
        return call(get<Indices>(x)...);
    else
        return cuout_detail::with_tuple_parts<Indices..., sizeof...(Indices)>(call, x);
}

/* Returns what `call` returns when it is given all the parts of `x`. */
template <class Call, class Given> CUOUT_DETAIL_SITE_INLINE auto with_parts(const Call &call, const Given &x)
{
    constexpr kind what = kind_of<Given>();
    if constexpr (what == kind::declared) {
        return cuout_detail_declaration(cuout_detail_tag<Given>{}).visit(call, x);
    } else if constexpr (what == kind::complex_parts) { /* the standard promises this layout */
        const auto *parts = reinterpret_cast<const typename Given::value_type *>(&x);
        return call(parts[0], parts[1]);
    } else if constexpr (what == kind::pair_parts) {
        return call(x.first, x.second);
    } else if constexpr (what == kind::tuple_parts) {
        return cuout_detail::with_tuple_parts(call, x);
    } else if constexpr (members<Given> == 1) {
        return call(x.x);
    } else if constexpr (members<Given> == 2) {
        return call(x.x, x.y);
    } else if constexpr (members<Given> == 3) {
        return call(x.x, x.y, x.z);
    } else {
        return call(x.x, x.y, x.z, x.w);
    }
}

template <class... Types> struct type_list {
};

/*
 * A call of a row_writer (print.hpp) returns the type_list of its arguments. One class both writes parts and lists
 * them, since NVRTC refuses the generic lambda that a CUOUT_STRUCT would need for two.
 */
struct row_writer;
template <class Given> using parts_of = decltype(cuout_detail::with_parts(an<row_writer>(), an<const Given>()));

/*
 * To bind a reference to a misaligned member of a packed struct, GCC and nvcc make an aligned temporary, and Clang does
 * not. This class stands in for that temporary. `Given` is the decltype of the member in parentheses.
 */
#if defined(__clang__) && !(defined(__NVCC__) && defined(__CUDA_ARCH__))
template <class Given> struct aligned_member {
    typedef Given misaligned __attribute__((__aligned__(1)));
    alignas(Given) char bytes[sizeof(Given)];

    /* A defaulted constructor would zero the bytes. */
    CUOUT_DETAIL_SITE_INLINE aligned_member() {}
    /* The optimiser would take a reference for aligned, even one to `misaligned`. */
    CUOUT_DETAIL_SITE_INLINE const Given &operator()(const volatile void *argument)
    {
        void *address = (void *)argument;
        return *(const Given *)((size)address % alignof(Given) ? memcpy(bytes, address, sizeof bytes) : address);
    }
};
template <class Given> struct aligned_member<Given &> : aligned_member<Given> {
};
#define CUOUT_DETAIL_MEMBER(name) \
    CUOUT_DETAIL_ALIGNED(::cuout_detail::aligned_member<decltype((cuout_detail_object.name))>, cuout_detail_object.name)
#define CUOUT_DETAIL_ALIGNED(Aligner, member) \
    Aligner()(__builtin_addressof(static_cast<const typename Aligner::misaligned &>(member)))
#else
#define CUOUT_DETAIL_MEMBER(name) cuout_detail_object.name
#endif

CUOUT_DETAIL_END

template <class Given>
CUOUT_DETAIL_BOTH inline cuout_detail::matrix_view<Given>
cuout_matrix(const volatile Given *elements, long long row_count, long long column_count, long long row_stride,
             long long column_stride = 1)
{
    constexpr long long bytes = sizeof(Given);
    return {{(const char *)elements, row_stride * bytes, column_stride * bytes, (unsigned)column_count, bytes},
            row_count,
            column_count};
}

template <class Given>
CUOUT_DETAIL_BOTH inline cuout_detail::matrix_view<Given> cuout_matrix(const volatile Given *elements,
                                                                       long long row_count, long long column_count)
{
    return cuout_matrix(elements, row_count, column_count, column_count);
}

/* A two-dimensional array knows its row stride. */
template <class Given, cuout_detail::size Stride>
CUOUT_DETAIL_BOTH inline auto cuout_matrix(Given (*elements)[Stride], long long row_count, long long column_count,
                                           long long row_stride = Stride, long long column_stride = 1)
{
    return cuout_matrix((Given *)elements, row_count, column_count, row_stride, column_stride);
}

/* Each is one function, so that a template head can come before it. The last static_assert takes the semicolon. */
/* clang-format off */
#define CUOUT_DETAIL_DECLARE(Type, names, declaration) \
    [[maybe_unused]] CUOUT_DETAIL_BOTH constexpr auto cuout_detail_declaration(::cuout_detail_tag<Type>) \
    { \
        using cuout_detail_declared = Type; \
        static_assert(::cuout_detail::count_names(names) <= CUOUT_MAX_ARGUMENTS, \
                      "cuout: CUOUT_STRUCT and CUOUT_ENUM take at most 64 names"); \
        return declaration; \
    } \
    static_assert(true)
#define CUOUT_DETAIL_STRUCT(Type, name, names, ...) \
    CUOUT_DETAIL_DECLARE(Type, names, (::cuout_detail::declare_struct(name, names, \
        [](const ::cuout_detail::row_writer &cuout_detail_call, const cuout_detail_declared &cuout_detail_object) { \
            return cuout_detail_call(CUOUT_DETAIL_NAMES(CUOUT_DETAIL_MEMBER, __VA_ARGS__)); \
        })))
#define CUOUT_DETAIL_ENUMERATOR(name) cuout_detail_declared::name
#define CUOUT_DETAIL_ENUM(Type, name, names, ...) \
    CUOUT_DETAIL_DECLARE(Type, names, \
        (::cuout_detail::declare_enum<Type>(name, names, CUOUT_DETAIL_NAMES(CUOUT_DETAIL_ENUMERATOR, __VA_ARGS__))))
/* clang-format on */

#endif
