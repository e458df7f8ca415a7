/* Questions to git, checkouts and touched functions, on real repositories. */
#include "harness/suite/git.h"

#include "analyzers/base/error.h"
#include "harness/suite/checkout.h"
#include "harness/suite/touched.h"
#include "tests/support/scratch.h"
#include "tests/support/unit.h"

#define FINGERPRINT "find repo -type f -printf '%%p %%s %%T@\\n' | sort"

/* A project below the root, on a branch that main has moved on from. */
static Repository *make_project(void)
{
    scratch_run(
        "git init -qb main repo; cd repo; mkdir -p app/src; echo 1 > app/data;"
        "printf 'int hot(void)\\n{\\n  return 1;\\nout:\\n  return 2;\\n}\\n\\n"
        "struct T {\\n  int a() {\\n    return 3;\\n  }\\n  int b() { return 4; }\\n};\\n' > "
        "app/src/x.cc;"
        "echo 'int moved(void) { return 0; }' > app/src/old.c;"
        "git add .; git commit -qm First; git tag -am v1 v1;"
        "mkdir app/workloads; echo {} > app/workloads/w.json; git add .; git commit -qm Second;"
        "git branch topic; git commit -q --allow-empty -m Third; git checkout -q topic;"
        "git commit -q --allow-empty -m Fourth");
    Repository *repository = git_open("repo/app", NULL);
    assert_non_null(repository);
    return repository;
}

static Checkout *check_out(const Repository *repository, const char *ref)
{
    g_autofree char *commit = git_resolve(repository, ref, NULL);
    g_autoptr(GError) error = NULL;
    Checkout *checkout = checkout_open(repository, commit, &error);
    if (!checkout)
        fail_msg("%s", error->message);
    g_setenv("ROOT", checkout ? checkout->root : "", TRUE);
    return checkout;
}

static void answers_questions_about_commits(void **state)
{
    g_autoptr(Repository) repository = make_project();
    g_autofree char *base = git_merge_base(repository, "main", NULL);
    g_autofree char *description = git_describe(repository, base);
    assert_string_equal(description + 7, " (Second)");
    g_autofree char *first = git_resolve(repository, "v1", NULL);
    bool found;
    assert_true(git_has_workloads(repository, base, &found, NULL) && found);
    assert_true(git_has_workloads(repository, first, &found, NULL) && !found);
    assert_true(git_has_path(repository, base, "workloads/w.json", &found, NULL) && found);
    assert_true(git_has_path(repository, base, "workloads/*.json", &found, NULL) && !found);
    g_autofree char *last = git_last_change(repository, "workloads/w.json", NULL);
    assert_string_equal(last, base);
    g_autofree char *oldest = git_last_change(repository, "data", NULL);
    assert_string_equal(oldest, first);

    GError *error = NULL;
    assert_null(git_merge_base(repository, "mian", &error));
    assert_error_says(&error, "did you mean 'main'?");
    assert_null(git_resolve(repository, "--all", &error));
    assert_error_says(&error, "names no commit");
    scratch_run("echo 2 > repo/app/data; touch repo/app/new");
    assert_null(git_last_change(repository, "data", &error));
    assert_error_says(&error, "changes that are not committed");
    assert_null(git_last_change(repository, "new", &error));
    assert_error_says(&error, "new is not committed");
}

static void a_shallow_clone_is_told_how_to_deepen(void **state)
{
    git_free(make_project());
    scratch_run("git clone -q --depth 1 --no-single-branch \"file://$PWD/repo\" clone");
    g_autoptr(Repository) clone = git_open("clone/app", NULL);
    GError *error = NULL;
    assert_null(git_resolve(clone, "main", &error));
    assert_error_says(&error, "did you mean 'origin/main'?");
    assert_null(git_merge_base(clone, "origin/main", &error));
    assert_error_says(&error, "git fetch --unshallow");
    assert_null(git_last_change(clone, "data", &error));
    assert_error_says(&error, "git fetch --unshallow");
    g_autoptr(Checkout) checkout = check_out(clone, "origin/main");
    scratch_run("cd \"$ROOT\"; git log");
}

static void a_checkout_is_kept_repaired_and_leaves_no_trace(void **state)
{
    g_autoptr(Repository) repository = make_project();
    scratch_run("echo 2 > repo/app/data; touch repo/app/src/x.cc; " FINGERPRINT " > before");
    g_autofree char *index = g_build_filename(repository->git_dir, "index", NULL);
    g_setenv("GIT_DIR", repository->git_dir, TRUE);
    g_setenv("GIT_INDEX_FILE", index, TRUE);
    g_autoptr(Checkout) first = check_out(repository, "main");
    touched_free(touched_new(repository, "main", NULL));
    git_leave_hook();
    scratch_run("cd \"$ROOT\"; grep 1 data; git describe --dirty | grep -x 'v1-2-g[0-9a-f]*';"
                "touch product; echo 3 > data; rm src/old.c");
    g_autoptr(Checkout) beside = check_out(repository, "main");
    assert_string_not_equal(beside->root, first->root);
    g_clear_pointer(&first, checkout_free);

    first = check_out(repository, "main");
    scratch_run("cd \"$ROOT\"; grep 1 data; ls src/old.c product; [ ! src/x.cc -nt product ];"
                "touch ../.git/index.lock; rm data");
    g_clear_pointer(&first, checkout_free);
    first = check_out(repository, "main");
    scratch_run("grep 1 \"$ROOT/data\"; " FINGERPRINT " | cmp - before");
}

static void old_checkouts_go_unless_they_are_held(void **state)
{
    g_autoptr(Repository) repository = make_project();
    g_autoptr(Checkout) held = check_out(repository, "v1");
    scratch_run(
        "cd \"$XDG_CACHE_HOME/hotgate/checkouts\"; touch -d 2001-01-01 *.lock;"
        "mkdir -p \"$OLDPWD/mine/kept\" old/sub; ln -s \"$OLDPWD/mine\" old/link; chmod 500 old;"
        "touch -d 2002-01-01 old.lock; for n in $(seq 8); do touch $n.lock; done");
    checkout_free(check_out(repository, "main"));
    scratch_run("ls mine/kept '%s'; [ ! -e \"$XDG_CACHE_HOME/hotgate/checkouts/old\" ]",
                held->root);
}

static void submodules_come_from_local_clones(void **state)
{
    git_free(make_project());
    scratch_run(
        "git init -q lib; (cd lib; echo 'int f() { return 1; }' > f.c; git add .; git commit -qm "
        "one);"
        "cd repo; git -c protocol.file.allow=always submodule add -q --name other ../lib app/lib;"
        "git commit -qm Submodule; rm -rf ../lib; cd app/lib; sed -i s/1/2/ f.c; git commit -qam "
        "two;"
        "cd ../..; git worktree add -q --detach ../linked v1");
    for (const char *const *root = WORDS("repo/app", "linked/app"); *root; root++) {
        g_autoptr(Repository) repository = git_open(*root, NULL);
        g_autoptr(Checkout) checkout = check_out(repository, "topic");
        scratch_run("grep 'return 1' \"$ROOT/lib/f.c\"; grep 'return 2' repo/app/lib/f.c");
    }
    g_autoptr(Repository) repository = git_open("repo/app", NULL);
    g_autoptr(Touched) touched = touched_new(repository, "HEAD", NULL);
    assert_true(touched_function(touched, "lib/f.c", 1, "f"));
}

static void only_changed_functions_are_touched(void **state)
{
    g_autoptr(Repository) repository = make_project();
    scratch_run(
        "cd repo/app/src; sed -i -e '/return 2/d' -e 's/return 4/return 5/' x.cc; mv old.c new.c;"
        "echo 'int fresh(void) { return hot(); }' >> new.c");
    g_autoptr(Touched) touched = touched_new(repository, "v1", NULL);
    g_autofree char *absolute = g_build_filename(repository->top, "app/src/x.cc", NULL);
    for (const char *const *file = WORDS(absolute, "../src/x.cc", "/rewritten/app/src/x.cc", "");
         *file; file++) {
        assert_true(touched_function(touched, *file, 3, "hot()"));
        assert_true(touched_function(touched, *file, 0, "(anonymous namespace)::hot()"));
        assert_true(touched_function(touched, *file, 11, "T<int>::b() const"));
        assert_false(touched_function(touched, *file, 9, "T::a()"));
        assert_false(touched_function(touched, *file, 0, "T::a()"));
    }
    assert_false(touched_function(touched, "other/x.cc", 3, "hot()"));
    assert_false(touched_function(touched, "x.cc", 3, "namesake_file"));
    assert_false(touched_function(touched, NULL, 0, "[libhot.so]"));
    assert_true(touched_function(touched, NULL, 0, "fresh"));
    assert_false(touched_function(touched, "new.c", 1, "moved"));
}

/* GLib reads the cache folder's name once, so the tests share one. */
static int isolate(void **state)
{
    const int status = scratch_enter(state);
    g_autofree char *cache = g_get_current_dir();
    g_setenv("XDG_CACHE_HOME", cache, TRUE);
    g_setenv("GIT_CONFIG_GLOBAL", "/dev/null", TRUE);
    for (const char *const *name = WORDS("GIT_AUTHOR_NAME", "GIT_AUTHOR_EMAIL",
                                         "GIT_COMMITTER_NAME", "GIT_COMMITTER_EMAIL");
         *name; name++)
        g_setenv(*name, "test", TRUE);
    git_leave_hook();
    return status;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(answers_questions_about_commits),
        scratch_test(a_shallow_clone_is_told_how_to_deepen),
        scratch_test(a_checkout_is_kept_repaired_and_leaves_no_trace),
        scratch_test(old_checkouts_go_unless_they_are_held),
        scratch_test(submodules_come_from_local_clones),
        scratch_test(only_changed_functions_are_touched),
    };
    return cmocka_run_group_tests(tests, isolate, scratch_leave);
}
