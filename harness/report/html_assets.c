#include "harness/report/html_assets.h"

#define ASSET(name) ".incbin \"harness/report/assets/" name "\"\n"
#define EMBED(symbol, assets)                                                                      \
    __asm__(".pushsection .rodata\n.globl " #symbol "\n.hidden " #symbol "\n" #symbol ":\n" assets \
            ".byte 0\n.popsection\n")

EMBED(HTML_PAGE, ASSET("page.html"));
EMBED(HTML_STYLE, ASSET("style.css"));
EMBED(HTML_SCRIPT, ASSET("common.js") ASSET("tree.js") ASSET("flame.js") ASSET("strips.js")
                       ASSET("growth.js") ASSET("table.js") ASSET("page.js"));
