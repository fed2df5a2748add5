/* Types and calls that the tests of cuout_print share, in host code, under nvcc and under NVRTC. */
#ifndef PRINT_TYPES_HPP
#define PRINT_TYPES_HPP

#include <cuout.h>

enum class Stage : signed char { failed = -1, load, math, store };
CUOUT_ENUM(Stage, failed, load, math, store);

enum Colour { red, green };

struct Point {
    float x, y, z;
};

struct Particle {
    Point position;
    float mass;
    int id;
};
CUOUT_STRUCT(Particle, position, mass, id);

namespace physics
{
template <class T> struct Range {
    T low, high;
};
template <class T> CUOUT_STRUCT(Range<T>, low, high);

struct Cell {
    char name[4];
    unsigned dirty : 1;
    int level : 5;
    volatile bool seen;
    short counts[2][2];
    Stage stages[2];
    Range<double> ranges[2];
    const unsigned char *bytes;
};
} // namespace physics
CUOUT_STRUCT(physics::Cell, name, dirty, level, seen, counts, stages, ranges, bytes);

/* Prints EVERY_FORM. */
CUOUT_DETAIL_BOTH inline void print_every_form(cuout_handle handle)
{
    Particle particle = {{1, 2.5f, -3}, 0.1f, 7};
    physics::Cell cell = {{'f', 'u', 'l', 'l'}, 1,      -3, true, {{1, 2}, {3, -4}}, {Stage::math, Stage::failed},
                          {{0, 1}, {2, 1e30}},  nullptr};
    short tile[3][4] = {{1, 2, 3, 4}, {5, -60, 7, 8}, {9, 10, 11, 12}};
    cuout_fprint(handle, "none {{}}\n");
    cuout_fprint(handle, "{} {} {} {} {} {} {}\n", -1, 1ull << 40, 0.1f, 0.1, true, 'c', "text");
    cuout_fprint(handle, "{1:*^{0}}|{2:+08.2f}|{0:#06x}\n", 6, "ab", 3.14159);
    cuout_fprint(handle, "{} in {}, {} {:d} {}\n", particle, Stage::load, Stage(9), Stage::store, green);
    cuout_fprint(handle, "{:.2f}\n", particle);
    cuout_fprint(handle, "{}\n", cell);
    cuout_fprint_log(handle, CUOUT_WARN, "{:02}", cuout_array(tile[0], 3));
    cuout_fprint(handle, "{}\n", cuout_matrix(tile, 3, 2));
    cuout_fprint(handle, "{} {}\n", cuout_matrix(&tile[2][3], 1, 3, -1, -4), "after");
#line 41 "kernels/solve.cu"
    cuout_fdbg(handle, particle.id, tile[1][1] * 0.5f);
}

#define EVERY_FORM                                                                                        \
    "none {}\n"                                                                                           \
    "-1 1099511627776 0.1 0.1 true c text\n"                                                              \
    "**ab**|+0003.14|0x0006\n"                                                                            \
    "Particle{position: [1, 2.5, -3], mass: 0.1, id: 7} in load, Stage(9) 2 1\n"                          \
    "Particle{position: [1.00, 2.50, -3.00], mass: 0.10, id: 7}\n"                                        \
    "physics::Cell{name: \"full\", dirty: 1, level: -3, seen: true, counts: [[1, 2], [3, -4]], "          \
    "stages: [math, failed], ranges: [Range{low: 0, high: 1}, Range{low: 2, high: 1e+30}], bytes: 0x0}\n" \
    "[01, 02, 03]\n"                                                                                      \
    "[[  1,   2],\n [  5, -60],\n [  9,  10]]\n"                                                          \
    "[[12,  8,  4]] after\n"                                                                              \
    "solve.cu:41: particle.id = 7, tile[1][1] * 0.5f = -30\n"

#endif
