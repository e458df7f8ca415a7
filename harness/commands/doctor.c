/* hotgate doctor: prints what this machine allows, and how to get more. */
#include "harness/commands/commands.h"

#include "analyzers/base/json.h"
#include "harness/doctor/checkup.h"
#include "harness/text/line.h"
#include "harness/text/style.h"

enum {
    STATE_COLUMNS = 7,
    NAME_COLUMNS = 19,
};

static void print_text(const Checkup *checkup)
{
    const TextStyle style = text_style_for(stdout);
    for (guint i = 0; i < checkup->diagnoses->len; i++) {
        const Diagnosis *diagnosis = checkup->diagnoses->pdata[i];
        g_autofree char *detail = text_safe(diagnosis->detail);
        g_autofree char *remedy = text_safe(diagnosis->remedy);
        printf("%s%-*s%s%-*s%s\n", diagnosis->ok ? style.green : style.yellow, STATE_COLUMNS,
               diagnosis->ok ? "ok" : "limit", style.reset, NAME_COLUMNS, diagnosis->name, detail);
        if (*remedy)
            printf("%*sRun: %s%s%s\n", STATE_COLUMNS + NAME_COLUMNS, "", style.bold, remedy,
                   style.reset);
    }
    if (checkup->sampler)
        printf("\nhotgate uses the %s sampler here.\n", checkup->sampler);
    else
        puts("\nNo sampler of time works here.");
}

static void print_json(const Checkup *checkup)
{
    json_t *checks = json_array();
    for (guint i = 0; i < checkup->diagnoses->len; i++) {
        const Diagnosis *diagnosis = checkup->diagnoses->pdata[i];
        json_array_append_new(checks,
                              json_pack("{ss sb so so}", "name", diagnosis->name, "ok",
                                        diagnosis->ok, "detail", json_text(diagnosis->detail),
                                        "remedy", json_text(diagnosis->remedy)));
    }
    g_autoptr(json_t) document =
        json_pack("{so so so so}", "sampler", json_text(checkup->sampler), "noise",
                  json_figure(100 * checkup->noise), "contention",
                  json_figure(100 * checkup->contention), "checks", checks);
    json_dumpf(document, stdout, JSON_INDENT(2) | JSON_REAL_PRECISION(3));
    putchar('\n');
}

Verdict command_doctor(const Options *options, Runner *runner, GError **error)
{
    g_autoptr(Checkup) checkup = checkup_make(runner, error);
    if (!checkup)
        return VERDICT_ERROR;
    (g_strcmp0(options->format, "json") == 0 ? print_json : print_text)(checkup);
    return VERDICT_PASS;
}
