/* Writes SVG. The picture has a background of its own, so it can be read on any page. */
#include "svg.h"

#include "show.h"
#include "util/escape.h"

enum { MOST_TICKS = 10 };

static const char *const palette[COLOURS + 1] = {"4c9be8", "f59e42", "4cb782", "b084e0", "e8c547", "45c1cf", "ec87b9",
                                                 "a5c757", "c99470", "7f8cf0", "ee7f6b", "8fb3b0", "a8cdf4", "fad0a0",
                                                 "a5dcc0", "d8c2f0", "f4e3a3", "a2e0e8", "f6c3dc", "d2e3ab", "e4cab8",
                                                 "bfc6f8", "f7bfb5", "c7d9d8", "9aa4af"};

static const char style[] =
    "svg{font:11px -apple-system,'Segoe UI',Helvetica,Arial,sans-serif}\n"
    "text{fill:#1f2328}.page{fill:#fff;stroke:#d0d7de}.dim{fill:#59636e}.life{fill:#818b98;opacity:.16}\n"
    ".grid{stroke:#818b98;opacity:.25}.head{font-weight:600}.title{font-size:14px;font-weight:600}.mid{text-anchor:"
    "middle}\n"
    ".spans rect,.key{fill:currentColor}.spans path{stroke:currentColor;stroke-width:12;fill:none}\n"
    ".spans text{font-size:9px;fill:#14181d;pointer-events:none}.bad{fill:#d1242f}\n"
    ".spans .open,.open{fill:url(#hatch);stroke:#d1242f;pointer-events:none}\n"
    ".message,.note{fill:#1f2328;stroke:#fff;stroke-width:.6}.error{fill:#d1242f}\n"
    "@media(prefers-color-scheme:dark){text,.message,.note{fill:#e6edf3}.page{fill:#0d1117;stroke:#3d444d}\n"
    ".dim{fill:#9198a1}.message,.note{stroke:#0d1117}.bad,.error{fill:#ff7b72}}\n";

void begin_svg(size_t height, size_t colours)
{
    show("<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%zu\" viewBox=\"0 0 %d %zu\" role=\"img\">\n"
         "<style>\n%s",
         PICTURE_WIDTH, height, PICTURE_WIDTH, height, style);
    for (size_t i = 0; i < colours && i <= COLOURS; i++)
        show(".c%zu{color:#%s}", i, palette[i]);
    show("\n</style>\n<pattern id=\"hatch\" width=\"6\" height=\"6\" patternUnits=\"userSpaceOnUse\" "
         "patternTransform=\"rotate(45)\"><path d=\"M3 0v6\" stroke=\"#d1242f\" stroke-width=\"1.5\" "
         "opacity=\".6\"/></pattern>\n"
         "<rect class=\"page\" x=\".5\" y=\".5\" width=\"%d\" height=\"%zu\" rx=\"6\"/>\n",
         PICTURE_WIDTH - 1, height - 1);
}

void show_xml(struct span text, size_t most)
{
    for (size_t size; text.size; text.bytes += size, text.size -= size, most--) {
        uint32_t code = 0;
        size = cuo_decode_utf8(text, &code);
        if (most <= 1 && text.size > (size ? size : 1)) {
            show("\xe2\x80\xa6");
            return;
        }
        if (code == '\n' || code == '\t')
            show(" ");
        else if (!size || cuo_is_control(code) || code == 0xfffe || code == 0xffff)
            show("\xef\xbf\xbd");
        else if (code == '<' || code == '>' || code == '&' || code == '"')
            show("&#%u;", code);
        else
            show_bytes((struct span){text.bytes, size});
        size += !size;
    }
}

void draw_axis(struct window window, uint64_t zero, size_t top, size_t bottom)
{
    static const char *const units[] = {"ns", MICRO "s", "ms", "s"};
    uint64_t decade = 1, step = 1, factor = 1;
    while ((window.until - window.from) / step >= MOST_TICKS)
        step = step == decade ? 2 * decade : step == 2 * decade ? 5 * decade : (decade *= 10);
    int unit = 0, decimals = 0;
    for (; unit < 3 && (window.until - zero) / factor >= 2000; unit++)
        factor *= 1000;
    for (; decade < factor; decade *= 10)
        decimals++;
    for (uint64_t tick = (window.from - zero + step - 1) / step * step; tick <= window.until - zero; tick += step) {
        double x = x_of(window, zero + tick);
        show("<path class=\"grid\" d=\"M%.1f %zuV%zu\"/>", x, top, bottom);
        for (int side = 0; side < 2 && x < PICTURE_WIDTH - 2 * MARGIN; side++)
            show("<text class=\"dim mid\" x=\"%.1f\" y=\"%zu\">%.*f %s</text>", x, side ? bottom + 13 : top - 5,
                 decimals, (double)tick / (double)factor, units[unit]);
        show("\n");
    }
}
