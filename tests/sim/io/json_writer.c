/* Tests the JSON writer against literal text. */
#include "sim/io/json_writer.h"

#include <math.h>

#include "tests/sim/suites.h"

static void expect_text(covey_json *json, const char *expected)
{
    ck_assert_str_eq(covey_json_text(json), expected);
    covey_json_clear(json);
}

START_TEST(commas_and_brackets_follow_the_nesting)
{
    static const char *const expected[] = {
        "{\"a\":[[],{},1,\n{\"b\":null}],\"c\":true}",
        "{\"a\": [[], {}, 1, \n{\"b\": null}], \"c\": true}",
    };
    covey_json json = {.is_spaced = _i == 1};
    covey_json_begin_object(&json, NULL);
    covey_json_begin_array(&json, "a");
    covey_json_begin_array(&json, NULL);
    covey_json_end(&json);
    covey_json_begin_object(&json, NULL);
    covey_json_end(&json);
    covey_json_whole(&json, NULL, 1);
    covey_json_new_line(&json);
    covey_json_begin_object(&json, NULL);
    covey_json_string(&json, "b", NULL);
    covey_json_end(&json);
    covey_json_end(&json);
    covey_json_key(&json, "c");
    covey_json_bool(&json, NULL, true);
    covey_json_end(&json);
    expect_text(&json, expected[_i]);
}
END_TEST

START_TEST(a_document_goes_on_after_its_text_is_taken_away)
{
    covey_json json = {0};
    covey_json_begin_array(&json, NULL);
    covey_json_whole(&json, NULL, 1);
    json.text.size = 0;
    covey_json_whole(&json, NULL, 2);
    covey_json_end(&json);
    covey_json_whole(&json, NULL, 3); /* This starts a second document, so it has no comma. */
    expect_text(&json, ",2]3");
}
END_TEST

START_TEST(numbers_keep_their_range_and_are_null_unless_finite)
{
    covey_json json = {0};
    covey_json_begin_array(&json, NULL);
    covey_json_whole(&json, NULL, UINT64_MAX);
    covey_json_signed(&json, NULL, INT64_MIN);
    covey_json_float(&json, NULL, 0.1f);
    covey_json_doubles(&json, NULL, (double[]){-2.5, NAN, INFINITY}, 3);
    covey_json_end(&json);
    expect_text(&json, "[18446744073709551615,-9223372036854775808,0.1,[-2.5,null,null]]");
}
END_TEST

START_TEST(any_bytes_become_a_valid_string)
{
    static const char bytes[] = "\"\\\n\0\x7f\xc3\xa9\xff\xe2\x80\xa8\xe2\x80";
    covey_json json = {0};
    covey_json_chars(&json, NULL, bytes, sizeof bytes - 1);
    expect_text(&json,
                "\"\\\"\\\\\\u000a\\u0000\\u007f\xc3\xa9\\ufffd\xe2\x80\xa8\\ufffd\\ufffd\"");
    covey_json_quote_for_yaml(&json.text, "\xc3\xa9\xe2\x80\xa8");
    expect_text(&json, "\"\xc3\xa9\\u2028\"");
}
END_TEST

START_TEST(nesting_too_deeply_is_a_failure)
{
    covey_json json = {0};
    for (int depth = 1; depth <= 65; depth++) {
        covey_json_begin_array(&json, NULL);
        ck_assert(json.text.failed == (depth > 64));
    }
    expect_text(&json, "");
}
END_TEST

void add_io_json_writer_tests(TCase *tests)
{
    tcase_add_loop_test(tests, commas_and_brackets_follow_the_nesting, 0, 2);
    tcase_add_test(tests, a_document_goes_on_after_its_text_is_taken_away);
    tcase_add_test(tests, numbers_keep_their_range_and_are_null_unless_finite);
    tcase_add_test(tests, any_bytes_become_a_valid_string);
    tcase_add_test(tests, nesting_too_deeply_is_a_failure);
}
