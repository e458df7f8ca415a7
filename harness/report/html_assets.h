/* The files in assets/, as strings. */
#pragma once

/* Has the slots {{policy}}, {{title}}, {{style}}, {{fallback}}, {{data}} and {{script}}. */
extern const char HTML_PAGE[];
extern const char HTML_STYLE[];
extern const char HTML_SCRIPT[];
