#include "sim/io/yaml_remedy.h"

#include <stdbool.h>
#include <string.h>

/* libyaml often notices a line late, so this looks at the line before the problem too. */
static bool is_near_problem(const char *line, size_t problem_line, const char *text)
{
    for (size_t i = 0; i <= problem_line && *line; i++) {
        size_t length = strcspn(line, "\n");
        if (i + 1 >= problem_line && memmem(line, length, text, strlen(text)))
            return true;
        line += length + (line[length] == '\n');
    }
    return false;
}

const char *covey_yaml_remedy(const char *text, size_t line, const char *problem)
{
    if (is_near_problem(text, line, "```"))
        return "remove the ``` lines";
    if (is_near_problem(text, line, "\xc2\xa0"))
        return "there is a no-break space nearby, which must be an ordinary one";
    if (is_near_problem(text, line, "// ") || strncmp(text, "//", 2) == 0)
        return "a comment starts with #, not //";
    static const struct {
        const char *problem, *remedy;
    } remedies[] = {
        {"tab character", "indent with spaces"},
        {"cannot start any token", "indent with spaces, not tabs, and quote text that starts with "
                                   "a sign such as @ or %"},
        {"mapping values are not allowed", "check the indentation, and that the key before has "
                                           "': ' after it"},
        {"expected ':'", "write a key as 'key: value', with a space after the colon"},
        {"expected ','", "separate items with commas, and close every bracket"},
        {"Unicode character escape", "write both halves of a surrogate pair, or the character"},
        {"end of stream", "close the quotes"},
    };
    for (size_t i = 0; i < sizeof remedies / sizeof *remedies; i++)
        if (strstr(problem, remedies[i].problem))
            return remedies[i].remedy;
    return "check the indentation, quotes and brackets";
}
