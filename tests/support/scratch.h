/* A scratch folder for a test, as cmocka fixtures. It is the current folder while the test runs. */
#pragma once

int scratch_enter(void **state);
int scratch_leave(void **state);

#define scratch_test(test) cmocka_unit_test_setup_teardown(test, scratch_enter, scratch_leave)

/* Runs a script with `sh -e` in the current folder, and fails the test if it fails. */
void scratch_run(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Fails the test unless the error's message holds the text. Clears the error. */
#define assert_error_says(error, text)                                                             \
    do {                                                                                           \
        if (!*(error) || !strstr((*(error))->message, (text)))                                     \
            fail_msg("'%s' lacks: %s", *(error) ? (*(error))->message : "no error", (text));       \
        g_clear_error(error);                                                                      \
    } while (0)
