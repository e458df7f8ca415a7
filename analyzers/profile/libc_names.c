#include "analyzers/profile/libc_names.h"

#include <stdbool.h>
#include <string.h>

/* Word lists have a space before and after each word. */

static const char PROCESSOR_WORDS[] =
    " sse2 sse3 ssse3 sse4 sse41 sse42 1 2 avx avx2 avx512 evex evex512 erms rtm unaligned movbe"
    " no vzeroupper bsf back rep ia32 fma fma3 fma4 generic c"
    " simd advsimd asimd nosimd sve sve2 mops mte zva64 base falkor thunderx thunderx2 a64fx"
    " kunpeng emag oryon1 neon vfp ";

static const char STRING_FAMILIES[] = " mem str stp wcs wme raw bze ";

static const char MATHEMATICS[] =
    " acos asin atan atan2 atanh ceil ceilf cos cosf exp exp2f expf expm1 floor floorf fma fmaf log"
    " log1p log2 log2f logf nearbyint nearbyintf pow powf rint rintf roundeven roundevenf sin"
    " sincos sincosf sinf sinh tan tanh trunc truncf ";

/* Functions that glibc also defines behind one of ALIAS_PREFIXES. Others with such a prefix, such
 * as __libc_start_main or _IO_file_xsputn, have no plainer name. */
static const char PUBLIC_FUNCTIONS[] =
    " malloc calloc realloc free memalign posix_memalign valloc malloc_usable_size malloc_trim"
    " read write readv writev pread pwrite open openat close lseek fcntl ioctl fsync poll select"
    " accept connect send sendto sendmsg recv recvfrom recvmsg socket pipe dup2 getdents readdir"
    " stat fstat lstat fstatat mmap munmap mremap mprotect madvise brk sbrk fork vfork clone clone3"
    " execve wait wait4 waitpid pause nanosleep clock_nanosleep clock_gettime sleep sched_yield"
    " sigsuspend sigtimedwait getpid getrusage system random random_r strdup strndup qsort_r"
    " strtol strtoul strtok_r printf fprintf sprintf snprintf vsnprintf fopen fclose fread fwrite"
    " fflush fgets fputs puts getc putc getdelim ftell feof ferror pthread_create pthread_join"
    " pthread_once pthread_getspecific pthread_setspecific pthread_mutex_lock pthread_mutex_unlock"
    " pthread_mutex_trylock pthread_cond_wait pthread_cond_timedwait pthread_cond_signal"
    " pthread_cond_broadcast pthread_rwlock_rdlock pthread_rwlock_wrlock pthread_rwlock_unlock"
    " pthread_barrier_wait sem_wait sem_post ";

static const char *const ALIAS_PREFIXES[] = {"__libc_", "__new_", "_IO_new_", "_IO_", "___", "__"};

static const char *const SYNONYMS[][2] = {
    {"cfree", "free"},
    {"__libc_start_main_impl", "__libc_start_main"},
    {"__libc_start_main_alias_1", "__libc_start_main"},
    {"__libc_start_main_alias_2", "__libc_start_main"},
};

static bool is_listed(const char *list, const char *word, size_t length)
{
    char key[40] = " ";
    if (length == 0 || length + 3 > sizeof key || memchr(word, ' ', length))
        return false;
    memcpy(key + 1, word, length);
    key[length + 1] = ' ';
    return strstr(list, key);
}

static void keep_only(GString *name, const char *start, size_t length)
{
    memmove(name->str, start, length);
    g_string_truncate(name, length);
}

/* "__memmove_avx_unaligned_erms", "__ieee754_exp_fma", "__strlen_asimd" */
static bool fold_variant(GString *name)
{
    if (!g_str_has_prefix(name->str, "__"))
        return false;
    const char *stem = name->str + strlen("__");
    if (g_str_has_prefix(stem, "ieee754_"))
        stem += strlen("ieee754_");
    const size_t whole = strlen(stem);
    size_t length = whole;
    for (const char *mark; (mark = memrchr(stem, '_', length)); length = (size_t)(mark - stem))
        if (!is_listed(PROCESSOR_WORDS, mark + 1, length - (size_t)(mark + 1 - stem)))
            break;
    if (length == whole ||
        !(is_listed(STRING_FAMILIES, stem, MIN(length, 3)) || is_listed(MATHEMATICS, stem, length)))
        return false;

    keep_only(name, stem, length);
    /* The variants of the two share their code, and tools pick either name. */
    if (g_str_has_prefix(name->str, "memmove"))
        g_string_insert(g_string_erase(name, 0, (gssize)strlen("memmove")), 0, "memcpy");
    if (g_str_has_suffix(name->str, "_chk"))
        g_string_prepend(name, "__");
    return true;
}

static void fold_alias(GString *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(ALIAS_PREFIXES); i++) {
        if (!g_str_has_prefix(name->str, ALIAS_PREFIXES[i]))
            continue;
        const char *stem = name->str + strlen(ALIAS_PREFIXES[i]);
        const size_t length = strlen(stem) - (g_str_has_suffix(stem, "64") ? strlen("64") : 0);
        if (is_listed(PUBLIC_FUNCTIONS, stem, length))
            keep_only(name, stem, length);
        return;
    }
}

void libc_names_fold(GString *name)
{
    while (g_str_has_prefix(name->str, "__GI_") && name->len > strlen("__GI_"))
        g_string_erase(name, 0, (gssize)strlen("__GI_"));
    for (size_t i = 0; i < G_N_ELEMENTS(SYNONYMS); i++)
        if (strcmp(name->str, SYNONYMS[i][0]) == 0)
            g_string_assign(name, SYNONYMS[i][1]);
    if (name->str[0] == '_' && !fold_variant(name))
        fold_alias(name);
}
