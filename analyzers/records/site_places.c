#include "analyzers/records/site_places.h"

#include "analyzers/base/threads.h"

/* Fewer sites than this are not worth a thread. */
#define SHARED_FROM 32

typedef struct {
    uint64_t address;
    uint32_t module;
    uint32_t index; /* among those wanted */
} Question;

/* The questions about one module. */
typedef struct {
    const Module *module;
    Question *questions;
    uint32_t count;
    GArray *places; /* CodePlace */
} Group;

typedef struct {
    const CodePlace *places;
    uint32_t count;
} Answer;

struct SitePlaces {
    Question *questions;
    GThread *rehearsal;
    GArray *groups; /* those of files first, the largest leading */
    uint32_t file_count;
    Answer *answers; /* as those wanted */
};

static int by_address(const void *left, const void *right)
{
    const Question *one = left;
    const Question *other = right;
    if (one->module != other->module)
        return one->module < other->module ? -1 : 1;
    return (one->address > other->address) - (one->address < other->address);
}

static int largest_file_first(const void *left, const void *right)
{
    const Group *one = left;
    const Group *other = right;
    if (one->module->is_file != other->module->is_file)
        return one->module->is_file ? -1 : 1;
    return (one->count < other->count) - (one->count > other->count);
}

static void answer_group(SitePlaces *all, uint32_t index)
{
    Group *group = &g_array_index(all->groups, Group, index);
    g_autofree uint64_t *addresses = g_new(uint64_t, group->count);
    g_autofree uint32_t *ends = g_new0(uint32_t, group->count + 1);
    for (uint32_t i = 0; i < group->count; i++)
        addresses[i] = group->questions[i].address;
    group->places = g_array_sized_new(FALSE, FALSE, sizeof(CodePlace), group->count);
    if (group->module->binary)
        binary_describe_each(group->module->binary, addresses, group->count, group->places,
                             ends + 1);
    for (uint32_t i = 0; i < group->count; i++)
        all->answers[group->questions[i].index] =
            (Answer){&g_array_index(group->places, CodePlace, ends[i]), ends[i + 1] - ends[i]};
}

/* Each file is a job. The rest are the last one, since several modules may share the kernel. */
static void run_job(void *context, uint32_t job)
{
    SitePlaces *all = context;
    for (uint32_t i = job; i < (job < all->file_count ? job + 1 : all->groups->len); i++)
        answer_group(all, i);
}

static SitePlaces *pose_questions(const Sites *sites, const SiteId *wanted, uint32_t count)
{
    Question *questions = g_new(Question, count + 1);
    for (uint32_t i = 0; i < count; i++) {
        const Site *site = sites_get(sites, wanted[i]);
        questions[i] = (Question){site_address(site), site->module->index, i};
    }
    qsort(questions, count, sizeof *questions, by_address);

    SitePlaces *all = g_new(SitePlaces, 1);
    *all = (SitePlaces){.questions = questions,
                        .groups = g_array_new(FALSE, FALSE, sizeof(Group)),
                        .answers = g_new(Answer, count)};
    for (uint32_t first = 0, end = 0; first < count; first = end) {
        while (end < count && questions[end].module == questions[first].module)
            end++;
        const Module *module = sites_get(sites, wanted[questions[first].index])->module;
        const Group group = {module, questions + first, end - first, NULL};
        g_array_append_val(all->groups, group);
        all->file_count += module->is_file;
    }
    g_array_sort(all->groups, largest_file_first);
    return all;
}

static void *answer_side_by_side(void *context)
{
    SitePlaces *all = context;
    threads_share(all->file_count + 1, run_job, all);
    return NULL;
}

SitePlaces *site_places_new(const Sites *sites, const SiteId *wanted, uint32_t count)
{
    SitePlaces *all = pose_questions(sites, wanted, count);
    if (count >= SHARED_FROM)
        answer_side_by_side(all);
    else
        for (uint32_t i = 0; i < all->groups->len; i++)
            answer_group(all, i);
    return all;
}

SitePlaces *site_places_rehearse(const Sites *sites)
{
    g_autofree SiteId *wanted = g_new(SiteId, sites->all->len);
    uint32_t count = 0;
    for (SiteId id = 0; id < sites->all->len; id++)
        if (sites_get(sites, id)->module->is_file)
            wanted[count++] = id;
    SitePlaces *all = pose_questions(sites, wanted, count);
    all->rehearsal = thread_start(answer_side_by_side, all);
    if (!all->rehearsal)
        answer_side_by_side(all);
    return all;
}

void site_places_free(SitePlaces *places)
{
    if (!places)
        return;
    if (places->rehearsal)
        g_thread_join(places->rehearsal);
    for (guint i = 0; i < places->groups->len; i++)
        g_array_unref(g_array_index(places->groups, Group, i).places);
    g_array_unref(places->groups);
    g_free(places->questions);
    g_free(places->answers);
    g_free(places);
}

const CodePlace *site_places_get(const SitePlaces *places, uint32_t index, uint32_t *count)
{
    *count = places->answers[index].count;
    return places->answers[index].places;
}
