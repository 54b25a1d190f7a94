/* The tables of options. These tests catch a mistake in the table of a new model. */
#include "tests/actors/suites.h"

#include "actors/models/model.h"

static const char *name_of(const covey_option *option)
{
    return option->parameter.field.name;
}

START_TEST(no_two_options_share_a_name_or_a_stored_number)
{
    const char *users[COVEY_STORED_OPTION_LIMIT] = {0};
    for (covey_option_cursor at = {0}; covey_option_next(&at);) {
        const char *name = name_of(at.option);
        ck_assert_msg(covey_option_named(name).option == at.option, "%s is declared twice", name);
        const uint32_t first = at.option->stored_as;
        const uint32_t end = first + (at.option->form == COVEY_VECTOR_OPTION ? COVEY_MAX_AXES : 1);
        ck_assert_msg(first >= COVEY_FIRST_STORED_OPTION && end <= COVEY_STORED_OPTION_LIMIT,
                      "%s has a stored number that is out of range", name);
        for (uint32_t number = first; number < end; number++) {
            ck_assert_msg(!users[number], "%s and %s are both stored as %u", users[number], name,
                          number);
            users[number] = name;
        }
    }
}
END_TEST

START_TEST(each_row_of_a_model_has_a_default_and_a_place_to_go)
{
    const covey_model *model = covey_models[_i];
    for (size_t i = 0; i < model->option_count; i++) {
        const covey_option *row = &model->options[i];
        const covey_field *field = &row->parameter.field;
        ck_assert_msg(row->parameter.fallback, "%s has no default", field->name);
        if (row->stored_as) {
            ck_assert(field->type == COVEY_F64 || field->type == COVEY_U32);
            ck_assert_uint_le(field->offset + field->size, COVEY_OWN_OPTIONS_SIZE);
            ck_assert_int_eq(row->category, COVEY_MODEL_OPTIONS);
        }
        ck_assert_str_eq(name_of(covey_option_named(field->name).option), field->name);
        if (row->at_most)
            ck_assert_str_eq(name_of(covey_option_named(row->at_most).option), row->at_most);
    }
    const covey_option *top_speed = covey_option_named(model->top_speed).option;
    ck_assert_str_eq(name_of(top_speed), model->top_speed);
    ck_assert(covey_option_default(top_speed, (uint32_t)_i));
}
END_TEST

/* Snapshots hold these numbers. `direction` takes three. */
START_TEST(released_options_keep_their_stored_numbers)
{
    /* clang-format off */
    static const char *const from_16[] = {
        "radius", "field_of_view", "separation_radius", "cohesion", "alignment", "separation",
        "max_force", "min_speed", "max_speed", "think_every", "navigate", "on_arrival", "clearance",
        "seek", "goal_radius", "nearest", "speed", "noise", "repulsion_radius",
        "orientation_radius", "attraction_radius", "turn_rate", "zones", "direction", NULL, NULL,
        "weight"};
    /* clang-format on */
    for (uint32_t i = 0; i < COVEY_COUNT(from_16); i++)
        if (from_16[i])
            ck_assert_uint_eq(covey_option_named(from_16[i]).option->stored_as, 16 + i);
}
END_TEST

void add_options_tests(TCase *tests)
{
    tcase_add_test(tests, no_two_options_share_a_name_or_a_stored_number);
    tcase_add_loop_test(tests, each_row_of_a_model_has_a_default_and_a_place_to_go, 0,
                        COVEY_MODEL_COUNT);
    tcase_add_test(tests, released_options_keep_their_stored_numbers);
}
